"""arcade, which is built on pyglet."""
