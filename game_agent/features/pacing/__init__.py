"""Game time during a stop, tick steps and slow motion."""
