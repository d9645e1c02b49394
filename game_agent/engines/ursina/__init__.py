"""Ursina, which is built on Panda3D."""
