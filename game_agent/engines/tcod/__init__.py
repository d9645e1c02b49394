"""tcod."""
