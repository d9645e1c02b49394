"""What the user does to a live game, and a replay has to do again."""
