"""Stops on exceptions."""
