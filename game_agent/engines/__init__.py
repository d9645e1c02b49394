"""A folder for each game engine, and the seam that they and engines from outside are written against."""
