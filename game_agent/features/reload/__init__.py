"""Loading edited source into a running game."""
