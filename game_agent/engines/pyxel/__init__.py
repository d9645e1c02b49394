"""Pyxel."""
