"""All that a game reads through Kivy, and all that it does through it."""
