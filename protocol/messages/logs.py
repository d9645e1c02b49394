"""Logs, checks and errors."""
