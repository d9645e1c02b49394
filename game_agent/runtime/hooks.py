"""The moments at which one part can act on another's news."""

from collections.abc import Callable
from typing import Generic, ParamSpec

_Arguments = ParamSpec("_Arguments")


class _Place(Generic[_Arguments]):
    def __init__(self, listener: Callable[_Arguments, object]) -> None:
        self.listener, self.is_awake = listener, False


class Hook(Generic[_Arguments]):
    """Calls its listeners in the order in which they were added."""

    def __init__(self) -> None:
        self.listeners: tuple[Callable[_Arguments, object], ...] = ()  # those that are awake
        self._places: tuple[_Place[_Arguments], ...] = ()

    def add(self, listener: Callable[_Arguments, object]) -> None:
        self.add_asleep(listener)()

    def add_asleep(self, listener: Callable[_Arguments, object]) -> Callable[[], None]:
        """It keeps its place in the order, and costs nothing until the result is called, on any thread."""
        place = _Place(listener)
        self._places += (place,)

        def wake() -> None:
            place.is_awake = True
            self._gather()

        return wake

    def remove(self, listener: Callable[_Arguments, object]) -> None:
        self._places = tuple(each for each in self._places if each.listener != listener)
        self._gather()

    def _gather(self) -> None:
        """It looks again after writing, since another thread may have woken one meanwhile."""
        while self.listeners != (awake := tuple([it.listener for it in self._places if it.is_awake])):
            self.listeners = awake

    def __call__(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        for listener in self.listeners:
            listener(*args)  # type: ignore[call-arg]  # none has keywords, and passing them on is slow


class Hooks:
    """The life of one agent."""

    def __init__(self) -> None:
        # On the link's thread.
        self.host_joined: Hook[[bool]] = Hook()  # True for a new host, False for one that was only away
        self.host_left: Hook[[]] = Hook()
        self.poll: Hook[[float]] = Hook()  # every 50 ms and at each wake, with the seconds since the last
        # On the thread that serves a stop. `stop_begins` comes before the host hears of it.
        self.stop_begins: Hook[[]] = Hook()
        self.stop_ends: Hook[[]] = Hook()
        # On each game thread that a stop holds: the one that stopped, and those that reached a line since.
        self.thread_halts: Hook[[]] = Hook()
        self.thread_idles: Hook[[]] = Hook()  # every 30 ms
        self.thread_resumes: Hook[[]] = Hook()
        # On the main thread, while the link is still up.
        self.exiting: Hook[[]] = Hook()
        # On any thread: undo everything.
        self.detached: Hook[[]] = Hook()
