"""Tkinter, and turtle on top of it."""
