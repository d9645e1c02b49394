"""What a source needs to know of a retry: a live, recorded run that first catches up on an older recording.

Its window, mixer and sources are a live game's. Until it arrives at its tick, a *way* replaces the real call
of each reading, and its result is recorded like any other. The usual way gives what `hitstop test` would.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..runtime.hooks import Hook
from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from .source import Call, Source
from .tape import Lane, Tape

Way = Call  # it gets `fed` and the real function, which both take the game's arguments, and then those


def really(fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    """The way of what has no effect but on the game's own window, or has to be true later. It is trusted."""
    return call(*args, **kwargs)


def as_recorded(fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    """The usual way, for an exception among sources that have another."""
    return fed(*args, **kwargs)


class Retry:
    def __init__(self, feeder: Tape) -> None:
        self.feeder = feeder
        self.is_catching_up = True
        self.seconds = 0.0  # of game time so far, as far as the recording's pace tells
        self.patcher = Patcher()  # undone at the arrival
        # These run on the thread that ends ticks, within a reading, so what they call goes past the gate.
        self.obstacles: list[Callable[[], str]] = []  # each names what cannot be taken over, if anything
        self.arriving: Hook[[]] = Hook()
        self.showing: Hook[[]] = Hook()  # a few times a second, and at the arrival: time for a picture
        self.callbacks: dict[str, Call] = {}  # in place of the gate's. They record for themselves.
        self._ways: dict[str, Way] = {}

    def use(self, way: Way, *names: str) -> None:
        """For the sources of these names. One that ends in a dot stands for all that start with it."""
        self._ways |= dict.fromkeys(names, way)

    def postpone(self, *names: str) -> None:
        """The last call of each is made at the arrival."""
        for name in names:
            last: list[Call] = []
            self.use(partial(_note_call, last), name)
            self.arriving.add(partial(_call_all, last))

    def find_real_gamepads(self, *names: str) -> None:
        """These sources give today's devices. The user is told if they gave any in the recorded run."""
        for name in names:
            self.use(partial(self._find_gamepads, name), name)

    def _find_gamepads(self, name: str, fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        if self.recorded(name):
            self.tell_of_gamepad()
        return really(fed, call, *args, **kwargs)

    def tell_of_gamepad(self) -> None:
        explain("the recorded run had a gamepad, but a retry reads today's on its way, not the recorded one")

    def way_of(self, source: Source) -> Way | None:
        name = source.name
        return self._ways.get(name) or self._ways.get(name[: name.rfind(".") + 1])

    def recorded(self, name: str) -> Any:
        """Within a way: the data of the next due reading of that name, or None. Its callbacks come first."""
        raise NotImplementedError

    def await_turn(self, lane: Lane, source: Source, args: Any, kwargs: Any) -> None:
        """Before a reading that has its place in the order."""
        raise NotImplementedError

    def end_turn(self, lane: Lane, source: Source) -> None:
        """Once that has been recorded."""
        raise NotImplementedError

    def instead(self, lane: Lane, source: Source, key: object, call: Call) -> Call:
        """What the gate is to call, and record the result of."""
        raise NotImplementedError

    def look(self, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        """A reading that is not recorded, such as a finalizer's."""
        if self.way_of(source) is really:
            return call(*args, **kwargs)
        return self.feeder.look(source, call, args, kwargs)


def _note_call(last: list[Call], fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    last[:] = [partial(call, *args, **kwargs)]
    return fed(*args, **kwargs)


def _call_all(calls: list[Call]) -> None:
    while calls:
        calls.pop()()
