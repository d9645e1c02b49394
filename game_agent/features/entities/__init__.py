"""Entities and the minimap."""
