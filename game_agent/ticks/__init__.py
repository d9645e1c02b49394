"""Game frames, which Hitstop calls ticks."""
