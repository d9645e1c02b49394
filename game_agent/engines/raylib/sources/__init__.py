"""What a game reads from raylib, and what a replay holds back."""
