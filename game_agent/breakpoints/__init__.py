"""This game's breakpoints: where each lands, how it is put into the code, and when it is due."""
