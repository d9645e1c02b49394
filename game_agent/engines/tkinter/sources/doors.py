"""What the calls in both directions share."""

from ...kit import gate


def is_played() -> bool:
    """Only the recording calls the game."""
    return gate.is_replay or gate.is_catching_up
