"""Clues to a stop's place where no events were counted, as in a live game."""

from types import FrameType
from typing import Any, NamedTuple

from .....recording import values
from ....tracing.code_index import CodeIndex


class Clues(NamedTuple):
    calls: list[list[Any]]  # the name and statement of each frame of the game's, from the outermost in
    quick: Any = None  # a few of the variables
    whole: Any = None  # many more
    repeats: int = 0  # earlier stops of this tick that had the same calls and `quick`
    error: str = ""  # the type of an uncaught one. Its frames have ended, so they give no variables.

    def packed(self) -> bytes:
        return values.pack(list(self))


def call_at(index: CodeIndex, frame: FrameType, line: int) -> list[Any]:
    """A statement that spans lines goes by its first."""
    firsts = index.info(frame.f_code).entries.values()
    return [frame.f_code.co_name, max((each for each in firsts if each <= line), default=0)]
