"""Going back in time: the processes that serve the past, and the places in it."""
