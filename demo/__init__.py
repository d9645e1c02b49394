"""Crater, the game that `hitstop demo` debugs. It has one planted bug, which docs/tutorial.md hunts down."""
