"""When the game stops, what a stopped thread does, and how it goes on."""
