"""What a pyglet game reads from outside, for a recording and its replay."""
