"""What happened at a window during a stop, reduced to what the game has to hear afterwards."""

from collections.abc import Hashable
from typing import TypeVar

from ..runtime.generic import Generic

_Event = TypeVar("_Event")
_MOST_KEPT = 10_000


class HeldInput(Generic[_Event]):
    """A click made in a stop is not the game's. A key let go in it is, or it would stay down for good."""

    def __init__(self) -> None:
        self._events: dict[Hashable, _Event] = {}
        self._was_down: dict[Hashable, bool] = {}

    def __bool__(self) -> bool:
        return bool(self._events)

    def keep(self, event: _Event) -> None:
        if len(self._events) < _MOST_KEPT:
            self._events[object()] = event

    def keep_last(self, subject: Hashable, event: _Event) -> None:
        self._events.pop(subject, None)
        self._events[subject] = event

    def toggle(self, button: Hashable, is_down: bool, event: _Event, *, was_down: bool = False) -> None:
        """Only a net change is kept. `was_down` is for an engine whose repeats look like presses."""
        if self._was_down.setdefault(button, was_down or not is_down) == is_down:
            self._events.pop(button, None)
        else:
            self._events.setdefault(button, event)

    def take(self) -> list[_Event]:
        events = list(self._events.values())
        self._events.clear()
        self._was_down.clear()
        return events
