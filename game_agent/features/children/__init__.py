"""The programs that a game starts, ends, or turns into."""
