"""What the calls in both directions share."""

from typing import Any

from ...kit import gate, passing_errors
from ..interpreters import Call


def is_played() -> bool:
    """Only the recording calls the game."""
    return gate.is_replay or gate.is_catching_up


def intercept(owner: Any, name: str, around: Call) -> None:
    """Calls go to `around(plain, ...)`, which leaves no trace in the game's errors."""
    gate.patcher.stand_in(owner, name, passing_errors(getattr(owner, name), around))
