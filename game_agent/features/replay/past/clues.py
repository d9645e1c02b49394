"""Clues to a stop's place where no events were counted, as in a live game."""

from enum import IntEnum, auto
from types import FrameType
from typing import Any, NamedTuple

from .....recording import values
from ....tracing.code_index import CodeIndex


class Moment(IntEnum):
    """Of the innermost call of the game's."""

    STATEMENT = auto()  # one begins
    EXIT = auto()  # it has just ended, and its caller is shown
    WITHIN = auto()  # in the middle of a statement
    LIBRARY = auto()  # the same, and inside a library, which may call the game back
    WAITING = auto()  # in a live game's call that has not returned, so no such place is later


class Clues(NamedTuple):
    moment: int
    calls: list[list[Any]]  # the name and statement of each frame of the game's, from the outermost in
    quick: Any = None  # a few of the variables
    whole: Any = None  # many more
    repeats: int = 0  # earlier stops of this tick that had the same calls and `quick`
    error: str = ""  # the type of an uncaught one. Its frames have ended, so they give no variables.

    def packed(self) -> bytes:
        return values.pack([int(self.moment), *self[1:]])


def call_at(index: CodeIndex, frame: FrameType, line: int) -> list[Any]:
    """A statement that spans lines goes by its first."""
    firsts = index.info(frame.f_code).entries.values()
    return [frame.f_code.co_name, max((each for each in firsts if each <= line), default=0)]
