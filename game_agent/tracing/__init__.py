"""Following what the game runs: its code, and the two tracers."""
