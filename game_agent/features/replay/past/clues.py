"""Clues to a stop's place where no events were counted, as in a live game."""

from enum import IntEnum, auto
from types import FrameType
from typing import Any, NamedTuple

from .....recording import values
from ....tracing.code_index import CodeIndex

_MOST_CALLS = 16


class Moment(IntEnum):
    """Of the innermost call of the game's."""

    STATEMENT = auto()  # one begins
    EXIT = auto()  # it has just ended, and its caller is shown
    RAISE = auto()  # an error has reached it
    WITHIN = auto()  # in the middle of a statement
    LIBRARY = auto()  # the same, and inside a library, which may call the game back
    WAITING = auto()  # in a live game's reading that has not returned, so the recording ends there


class Clues(NamedTuple):
    moment: int
    calls: list[Any]  # see `calls_at`
    readings: int  # that its thread has begun
    quick: Any = None  # a few of the variables
    whole: Any = None  # many more
    repeats: int = 0  # stops since the last reading that had the same calls and `quick`
    are_all_repeats: bool = False  # no such place was passed without a stop
    has_written: bool = False  # the statement has, so the variables are not those of its start
    error: str = ""  # the type of an uncaught one. Its frames have ended, so they give no variables.

    def packed(self) -> bytes:
        return values.pack([int(self.moment), *self[1:]])


def call_at(index: CodeIndex, frame: FrameType, line: int) -> list[Any]:
    """A statement that spans lines goes by its first."""
    return [frame.f_code.co_name, index.info(frame.f_code).statement_at(line)]


def calls_at(index: CodeIndex, stack: list[tuple[FrameType, int]]) -> list[Any]:
    """The depth, and then the last calls, up to the innermost. `stack` has that one first."""
    return [len(stack), *(call_at(index, frame, line) for frame, line in reversed(stack[:_MOST_CALLS]))]
