"""Watchpoints."""
