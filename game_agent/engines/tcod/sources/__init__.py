"""What a game reads from tcod, and what a replay holds back."""
