"""Pygame Zero, which is built on pygame."""
