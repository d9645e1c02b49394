"""The on-screen log."""
