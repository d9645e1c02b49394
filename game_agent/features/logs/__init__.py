"""Logs and checks."""
