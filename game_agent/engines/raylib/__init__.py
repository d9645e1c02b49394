"""raylib."""
