"""Kivy."""
