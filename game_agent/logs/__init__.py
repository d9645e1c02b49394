"""Logs, checks and the on-screen log."""
