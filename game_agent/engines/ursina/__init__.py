"""Ursina."""
