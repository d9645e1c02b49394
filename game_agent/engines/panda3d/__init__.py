"""Panda3D, as `ShowBase` runs it."""
