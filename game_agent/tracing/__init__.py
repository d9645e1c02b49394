"""Hearing what the game runs: its code, the two engines, and breakpoints compiled in."""
