"""Plays a recording's input to today's code, for a test or a retry."""
