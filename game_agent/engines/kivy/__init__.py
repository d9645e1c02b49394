"""Kivy, with its SDL2 window and sound."""
