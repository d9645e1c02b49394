"""Looking at a game without changing it. Every read is bounded, and a bad value is marked, not raised."""
