"""The event queue in a test. Today's code may read it in any way, so it is a real queue again.

The recording's events from outside join it in their tick, and the game's own as it posts them.
"""

from collections import deque
from functools import partial
from typing import Any

from ...kit import Tape, explain, gate
from ..frames import Frames
from .events import PUMPS, Events
from .keys import Keys
from .posted import TIMER_NOTE, timer_as_noted
from .surfaces import Surfaces
from .tables import Call, arguments

_NAMES = [f"pygame.event.{name}" for name in PUMPS]
_MOST_EVENTS = 65535  # as in SDL's


class FedQueue:
    def __init__(
        self, pygame: Any, tape: Tape, frames: Frames, surfaces: Surfaces, keys: Keys, events: Events
    ) -> None:
        self._pygame, self._tape, self._frames = pygame, tape, frames
        self._surfaces, self._keys, self._events = surfaces, keys, events
        self._queue: deque[Any] = deque(maxlen=_MOST_EVENTS)
        self._backlog = 0  # events up to the last one from outside
        self._timers: dict[int, Any] = {}  # the events of today's, by type

    def install(self) -> None:
        """Each real call still runs, for its errors. What the replay's own machine has sent is dropped."""
        event, wrap = self._pygame.event, gate.patcher.wrap
        wrap(event, "wait", partial(self._wait, event.pump))
        for name in ("get", "poll", "peek", "clear", "pump", "post"):
            wrap(event, name, getattr(self, f"_{name}"))
        wrap(self._pygame.time, "set_timer", self._set_timer)

    def _feed(self, name: str) -> list[Any]:
        """One recorded call for each of today's. Returns what the recorded peeks have found."""
        self._frames.get_events(pump=False)
        self._keys.pump_begins()
        peeks = []
        for recorded, (data, resizes) in self._tape.take(_NAMES, until=f"pygame.event.{name}"):
            self._resize(resizes)
            if recorded.endswith(".peek"):
                peeks.append(data)
            elif data:
                for kind, details in data if recorded.endswith(".get") else [data]:
                    self._add(kind, details)
        return peeks

    def _resize(self, resizes: list[Any]) -> None:
        self._surfaces.resize(resizes)

    def _add(self, kind: int, details: Any) -> None:
        if type(details) is dict:
            event = self._events.from_outside(kind, details)
        else:  # today's code posts for itself, but its timers keep the recorded time
            event = self._timers.get(kind) if details < 0 else None
        if event and not self._pygame.event.get_blocked(kind):
            self._queue.append(event)
            self._backlog = len(self._queue)

    def _take(self, eventtype: Any = None, exclude: Any = None) -> list[Any]:
        events = [self._queue.popleft() for _ in range(len(self._queue))]
        if eventtype is None:
            taken = [each for each in events if each.type not in _kinds(exclude)]
            left = [each for each in events if each.type in _kinds(exclude)]
        else:
            taken = [
                each for kind in dict.fromkeys(_kinds(eventtype)) for each in events if each.type == kind
            ]
            left = [each for each in events if each.type not in _kinds(eventtype)]
        self._queue.extendleft(reversed(left))
        return taken

    def _next(self) -> Any:
        self._backlog = min(self._backlog, len(self._queue)) - 1
        self._tape.is_behind["pygame.event"] = self._backlog > 0
        return self._queue.popleft() if self._queue else self._pygame.event.Event(self._pygame.NOEVENT)

    def _get(self, get: Call, /, eventtype: Any = None, pump: bool = True, exclude: Any = None) -> list[Any]:
        get(eventtype, pump, exclude)
        self._feed("get")
        return self._take(eventtype, exclude)

    def _poll(self, poll: Call) -> Any:
        poll()
        self._feed("poll")
        return self._next()

    def _wait(self, pump: Call, wait: Call, /, timeout: int = 0) -> Any:
        def has_event() -> bool:
            self._feed("wait")
            return bool(self._queue)

        pump()
        if not has_event() and not timeout:
            self._tape.wait_until(has_event)
        return self._next()

    def _peek(self, peek: Call, /, *args: Any, **kwargs: Any) -> Any:
        gives_event = type(peek(*args, **kwargs)) is not bool
        peeks, eventtype = self._feed("peek"), args[0] if args else kwargs.get("eventtype")
        found = [each for each in list(self._queue) if eventtype is None or each.type in _kinds(eventtype)]
        if gives_event:
            return found[0] if found else self._pygame.event.Event(self._pygame.NOEVENT)
        # The event that a recorded peek has seen comes only with the call that took it.
        return bool(found) or [True, arguments(*args, **kwargs)] in peeks

    def _clear(self, clear: Call, /, eventtype: Any = None, pump: bool = True) -> None:
        clear(eventtype, pump)
        self._feed("clear")
        self._take(eventtype)

    def _pump(self, pump: Call) -> None:
        pump()
        self._feed("pump")

    def _post(self, post: Call, event: Any, /) -> Any:
        if is_posted := post(event):
            self._queue.append(self._pygame.event.Event(event.type, event.dict))
        return is_posted

    def _set_timer(self, set_timer: Call, /, event: Any, millis: int, loops: int = 0) -> None:
        set_timer(event, min(millis, 0), loops)
        timer = timer_as_noted(event, millis, loops)
        if millis > 0 and list(timer) not in self._tape.notes(TIMER_NOTE):
            explain(
                f"the timer of event {timer[0]} is new or changed, but on recorded input "
                "it fires only when the recorded run's did"
            )
        self._timers[getattr(event, "type", event)] = event if hasattr(event, "type") and millis else None


def _kinds(types: Any) -> Any:
    return () if types is None else (types,) if isinstance(types, int) else types
