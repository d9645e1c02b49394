"""Pygame Zero."""
