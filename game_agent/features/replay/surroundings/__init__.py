"""A run's source, libraries, files and environment."""
