"""A small game that ships with Hitstop."""
