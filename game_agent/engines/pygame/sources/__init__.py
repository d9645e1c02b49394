"""All that a game can read from pygame. A replay runs on SDL's dummy drivers, and never waits."""
