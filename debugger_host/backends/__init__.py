"""What serves a game: the link to its agent, and its process. Nothing here knows of stops or faces."""
