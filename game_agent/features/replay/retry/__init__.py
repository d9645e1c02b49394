"""A live run that first catches up on an older recording."""
