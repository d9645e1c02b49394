"""pyglet, and so arcade's windows too."""
