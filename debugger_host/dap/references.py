"""The numbers by which an editor names threads, frames and values."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from ...protocol.messages.control import Frame, SendCallstack
from ...protocol.messages.inspection import Variable
from ..errors import CommandError
from ..model.game import Game

_Thing = TypeVar("_Thing", bound=Hashable)
_STALE = "the game has run since that stop"


class Numbering(Generic[_Thing]):
    """No number is used twice, so a stale one is an error and never another thing."""

    missing = ""  # what to say of a number that stands for nothing

    def __init__(self) -> None:
        self.numbers: dict[_Thing, int] = {}
        self._things: dict[int, _Thing] = {}
        self._unused = itertools.count(1)

    def number(self, thing: _Thing) -> int:
        if thing not in self.numbers:
            self.numbers[thing] = next(self._unused)
            self._things[self.numbers[thing]] = thing
        return self.numbers[thing]

    def __getitem__(self, number: int) -> _Thing:
        if number not in self._things:
            raise CommandError(self.missing.format(number))
        return self._things[number]

    def forget(self, is_gone: Callable[[_Thing], bool]) -> list[int]:
        gone = [self.numbers.pop(thing) for thing in list(self.numbers) if is_gone(thing)]
        for number in gone:
            del self._things[number]
        return gone


@dataclass(frozen=True)
class FrameRef:
    """A frame of one stop. With no frame it is the game's `__main__`."""

    game: Game
    stop: int
    thread_index: int = 0
    frame_index: int | None = None

    def check(self) -> SendCallstack | None:
        if self.stop and self.stop != self.game.stop_number:
            raise CommandError(_STALE)
        return self.game.callstack

    @property
    def frame(self) -> Frame | None:
        if (callstack := self.check()) and self.frame_index is not None:
            return callstack.threads[self.thread_index].frames[self.frame_index]
        return None

    @property
    def handle(self) -> int:
        return frame.handle if (frame := self.frame) else 0


@dataclass(frozen=True)
class Container:
    """A scope or a value, whose children are listed from `start` on."""

    ref: FrameRef
    handle: int
    start: int
    variable: Variable = field(compare=False)
    seen: dict[str, Variable] = field(default_factory=dict, compare=False)  # its children, by name


class Frames(Numbering[FrameRef]):
    missing = "there is no frame {}, or " + _STALE


class Containers(Numbering[Container]):
    missing = "there is no variablesReference {}, or " + _STALE
