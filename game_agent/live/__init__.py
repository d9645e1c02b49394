"""Reloading source into a running game, and watchpoints."""
