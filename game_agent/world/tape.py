"""What stands behind the gate: a recorder, or something that plays a recording."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .source import Call, Source


class Fact(NamedTuple):
    name: str  # of its source
    key: Any
    failed: bool
    data: Any


class Lane:
    """A thread of the game's, as a recording knows it."""

    def __init__(self, number: int, thread: object = None) -> None:
        self.number = number
        self.thread = thread  # its `Thread`, if it has one and is not the main one
        self.is_inside = False  # in a reading, so what that reads in turn is not recorded
        self.is_aside = False  # at work that a replay does at other times: ours, or the collector's
        self.takes_spares = False  # aside, but the game's own work, which has to go on in a replay
        self.is_calling = False  # in the real call of a reading that has its place in the order
        self.before_call: Call | None = None  # it runs what has waited for such a call
        self.acts_for_user = False  # it runs what the user did to the game, which counts as the game's
        self.readings = 0  # in the order, that it has begun
        self.users_readings = 0  # those of them that were the user's
        self.imports: dict[tuple[str, str], int] = {}  # readings so far, by library and source


class Tape:
    """The gate calls these with `lane.is_inside` set. None of them lets a fault of its own reach the game."""

    is_replay = False
    is_test = False  # a replay in which the recording's input is fed to today's code
    ticks_ended = 0  # `ticks.count` goes up before the reading of a tick's end, and this after it
    is_behind: dict[str, bool]  # in a test, by source: this tick has left some input, so another follows

    @property
    def is_alone(self) -> bool:
        """In a replay: all through this reading, the recorded run's other threads were waiting."""
        return False

    def begin(self, lane: Lane) -> None:
        """Before a reading, once the game has had a second thread."""

    def recorded(self, lane: Lane, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        """A reading that has its place in the order. Only a replay is asked."""
        raise NotImplementedError

    def fact(self, lane: Lane, source: Source, key: object, call: Call, args: Any, kwargs: Any) -> Any:
        """A reading that is found by its key. Only a replay is asked."""
        raise NotImplementedError

    def look(self, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        """A reading that the recorded game never made, such as the user's. Only a replay is asked."""
        raise NotImplementedError

    def upcoming(self, name: str) -> Any:
        """In a replay: the value of this thread's next reading of that name, if it comes soon."""

    def all_facts(self) -> list[Fact]:
        """In a test: those still to come, in the recorded order."""
        return []

    def take(self, names: Sequence[str], until: str) -> list[tuple[str, Any]]:
        """In a test, for an engine that keeps a queue: the names and data of these sources that are due.

        They come in the recorded order, as far as this tick's next of the name `until`.
        """
        raise NotImplementedError

    def wait_until(self, condition: Callable[[], object]) -> None:
        """In a test: the game waits for input, so later ticks' comes. If there is none, the test is over."""
        raise NotImplementedError

    def write(
        self, lane: Lane, source: Source, key: object, result: Any, failed: bool, args: Any, kwargs: Any
    ) -> None:
        """What a live reading has given or raised. `key` is NOTHING unless it is a fact."""

    def write_call(self, lane: Lane, name: str, data: object) -> None:
        """The outside is about to call into the game."""

    def thread_begins(self, lane: Lane) -> None:
        """On a new thread, before any of the game's code."""

    def thread_ends(self, lane: Lane) -> None:
        """On that thread, after all of it."""

    def keep(self, data: bytes) -> bytes:
        """Stores the bytes once, however often they come, and returns their digest."""
        raise NotImplementedError

    def kept(self, digest: bytes) -> bytes:
        """Raises LocalError."""
        raise NotImplementedError

    def note(self, name: str, value: object) -> None:
        """Stores plain data about the whole run."""

    def notes(self, name: str) -> list[Any]:
        """All of that name in the recording that is being played, from its start to its end."""
        return []

    def each_note(self, name: str, listener: Callable[[Any], object]) -> None:
        """The same, for a note that comes all through a run: a live game's recording is still growing."""
        for note in self.notes(name):
            listener(note)

    def give_up(self, why: str) -> None:
        """The run has met what cannot be recorded, or the replay is no longer the recorded run."""
        raise NotImplementedError
