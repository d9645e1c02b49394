"""The event queue in a retry: a test's, whose rest goes to SDL's at the arrival."""

from functools import partial
from typing import Any

from ...kit import Retry
from ..frames import Frames
from ..timers import Timers
from .events import PUMPS
from .fed_queue import FedQueue
from .tables import Call, as_it_is
from .wiring import Parts

_PAIRS: Any = (  # an event that must not be the last of its kind, the one that ends it, and what it is about
    ("KEYDOWN", "KEYUP", ("key",)),
    ("MOUSEBUTTONDOWN", "MOUSEBUTTONUP", ("button",)),
    ("JOYBUTTONDOWN", "JOYBUTTONUP", ("instance_id", "button")),
    ("CONTROLLERBUTTONDOWN", "CONTROLLERBUTTONUP", ("instance_id", "button")),
    ("FINGERDOWN", "FINGERUP", ("finger_id",)),
    ("WINDOWFOCUSLOST", "WINDOWFOCUSGAINED", ()),
    ("WINDOWMINIMIZED", "WINDOWRESTORED", ()),
)
_AT_REST: Any = {  # events that tell a state, and the attributes of the one that ends it
    "JOYAXISMOTION": (("instance_id", "axis"), {"value": 0.0}),
    "JOYHATMOTION": (("instance_id", "hat"), {"value": (0, 0)}),
    "CONTROLLERAXISMOTION": (("instance_id", "axis"), {"value": 0}),
    "ACTIVEEVENT": (("state",), {"gain": 1}),
}


class _Timer:
    def __init__(self, event: Any, millis: int, loops: int, since: float) -> None:
        self.event, self.millis, self.left, self.since = event, millis, loops or float("inf"), since


class RetryQueue(FedQueue):
    def __init__(self, retry: Retry, pygame: Any, frames: Frames, timers: Timers, parts: Parts) -> None:
        super().__init__(pygame, retry.feeder, frames, parts.surfaces, parts.keys, parts.events)
        self._retry, self._windows, self._real_timers = retry, parts.windows, timers
        self._display, self._event = as_it_is(pygame.display), as_it_is(pygame.event)
        self._mode: tuple[Any, ...] = ()  # the arguments of `set_mode` after the size
        self._running: dict[int, _Timer] = {}  # by event type
        self._endings: dict[object, Any] = {}  # the event that lets go of each thing that is held
        self._pairs = {
            getattr(pygame, name): (getattr(pygame, last), about)
            for first, last, about in _PAIRS
            for name in (first, last)
        }
        self._at_rest = {getattr(pygame, name): rest for name, rest in _AT_REST.items()}
        for name in (*PUMPS, "post"):
            method = partial(self._wait, frames.pump) if name == "wait" else getattr(self, f"_{name}")
            retry.use(partial(_without_fed, method), f"pygame.event.{name}")
        retry.use(self._start_timer, "pygame.time.set_timer")
        retry.use(self._set_mode, "pygame.display.set_mode")
        retry.arriving.add(self._hand_over)

    def _set_mode(self, fed: Call, call: Call, /, size: Any = (0, 0), *args: Any, **kwargs: Any) -> Any:
        self._mode = args, kwargs
        return call(size, *args, **kwargs)

    def _resize(self, resizes: list[Any]) -> None:
        for address, (size, *_), *_ in resizes:
            if window := self._windows.find(address):
                window.size = size
            elif not address and self._mode and (shown := self._frames.surface) and shown.get_size() != size:
                self._display.set_mode(size, *self._mode[0], **self._mode[1])

    def _add(self, kind: int, details: Any) -> None:
        super()._add(kind, details)
        is_timers = not details if type(details) is dict else details < 0
        if is_timers and (timer := self._running.get(kind)):
            timer.since, timer.left = self._retry.seconds, timer.left - 1
        elif type(details) is dict and kind in self._pairs:
            ending, about = self._pairs[kind]
            self._note(ending, about, details, {"mod": 0} if "mod" in details else {}, is_over=kind == ending)
        elif type(details) is dict and kind in self._at_rest:
            about, rest = self._at_rest[kind]
            self._note(kind, about, details, rest, is_over=rest.items() <= details.items())

    def _note(self, kind: int, about: Any, details: dict[str, Any], changes: Any, *, is_over: bool) -> None:
        self._endings.pop(subject := (kind, *map(details.get, about)), None)
        if not is_over:
            self._endings[subject] = self._pygame.event.Event(kind, details | changes)

    def _start_timer(self, fed: Call, call: Call, /, event: Any, millis: int, loops: int = 0) -> None:
        self._set_timer(call, event, millis, loops)
        self._running.pop(kind := getattr(event, "type", event), None)
        if millis > 0:
            self._running[kind] = _Timer(event, millis, loops, self._retry.seconds)

    def _hand_over(self) -> None:
        """What the player has done to the window so far is dropped."""
        if self._display.get_init():
            self._frames.get_events()
            for event in (*self._queue, *self._endings.values()):
                self._event.post(event)
            for timer in self._running.values():
                if timer.left > 0:
                    passed = self._retry.seconds - timer.since
                    self._real_timers.take_over(timer.event, timer.millis / 1000, passed, timer.left)
        for kept in (self._queue, self._endings, self._running, self._timers):
            kept.clear()


def _without_fed(method: Call, fed: Call, /, *args: Any, **kwargs: Any) -> Any:
    return method(*args, **kwargs)
