"""Tkinter, with turtle."""
