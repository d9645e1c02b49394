"""What the user does to the game: a statement, a jump, a reload. A replay has to do the same."""

from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple, TypeVar

from ..runtime.hooks import Hook

_Result = TypeVar("_Result")


class Deed(NamedTuple):
    kind: str
    details: Any  # plain data
    frame: FrameType | None = None
    scratch: dict[str, object] | None = None  # the names that the user has made up
    is_a_look: bool = False  # an expression, which most likely changes nothing
    has_addresses: bool = False  # it finds an entity by where that is in this process
    is_typed: bool = True  # at the debugger's prompt
    # In a replay, of one that was done in the middle of a statement: the frame and line that its stop showed.
    within: tuple[FrameType, int] | None = None


class Trial(NamedTuple):
    """A replay leaves this deed out, and tells of each turn of a loop that fits its place."""

    number: int
    fits: Callable[[int], None]  # with the line


class Deeds:
    def __init__(self) -> None:
        self.again: dict[str, Callable[[Deed], object]] = {}  # how a replay does each kind
        self.trial: Trial | None = None
        # Around that. What these read is no part of the deed.
        self.before_again: Hook[[]] = Hook()
        self.after_again: Hook[[Deed]] = Hook()

    def do(self, deed: Deed, work: Callable[[], _Result]) -> _Result:
        """A recording puts its own in place of this."""
        return work()


deeds = Deeds()
