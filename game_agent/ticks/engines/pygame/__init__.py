"""pygame and pygame-ce."""
