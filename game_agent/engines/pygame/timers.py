"""pygame's timers on game time.

SDL never runs one. It tells neither how often a timer has fired nor when it will next, so one that was taken
from it as a stop begins could lose a firing, or make one twice.
"""

import math
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from operator import index
from queue import Empty, SimpleQueue
from time import process_time
from typing import Any

from ..kit import EngineServices, PausableClock, new_lock, spawn

_Call = Callable[..., Any]
_MOST_MILLISECONDS = 2**31 - 1
_SUSPENDED_SECONDS = 0.25


@dataclass
class _Timer:
    event: Any
    period: float
    due: float  # in game time
    left: float  # firings
    then: deque[float] = field(default_factory=deque)  # later firings, where it has no period
    cpu: float = 0.0  # the process's, when it was last on time


class Timers:
    def __init__(self, pygame: Any, services: EngineServices, seconds: PausableClock) -> None:
        self._pygame, self._services, self._now = pygame, services, seconds.read_without_loan
        # The game may put its own in place of these.
        self.post, self._event_of = pygame.event.post, pygame.event.Event
        self._has_video, self._start_ticks = pygame.display.get_init, pygame.time.Clock
        self._timers: dict[int, _Timer] = {}  # by event type
        self.kinds: set[int] = set()  # each that has been set since we came
        self._lock = new_lock()
        self._changes: SimpleQueue[None] = SimpleQueue()
        self._has_thread = False
        services.wrap(pygame.time, "set_timer", self._set_timer)
        for name in ("peek", "clear"):  # the calls that take an event ask for `catch_up` themselves
            services.wrap(pygame.event, name, self._read)

    def _set_timer(self, set_timer: _Call, /, event: Any, millis: int, loops: int = 0) -> None:
        # This raises what is wrong with the call, and ends a timer from before `attach()`.
        is_valid = hasattr(millis, "__index__") and 0 < index(millis) <= _MOST_MILLISECONDS
        set_timer(event, 0 if is_valid else millis, loops)
        with self._lock:
            self._post_due()
            self.kinds.add(kind := getattr(event, "type", event))
            self._timers.pop(kind, None)
            if is_valid:
                self._start_ticks()  # as a timer of SDL's does
                self.take_over(event, index(millis) / 1000, 0, index(loops) if index(loops) > 0 else math.inf)

    def take_over(self, event: Any, period: float, passed: float, left: float) -> None:
        """Starts one, maybe in the middle of its period."""
        self._add(_Timer(event, period, self._now() + max(period - passed, 0), left))

    def post_at(self, event: Any, due: float) -> None:
        """One firing of a timer that is not known here, at that game time."""
        with self._lock:
            if timer := self._timers.get(event.type):
                timer.then.append(due)
                timer.left += 1
            else:
                self._add(_Timer(event, 0, due, 1))

    def clear(self) -> None:
        with self._lock:
            self._timers.clear()

    def wake(self) -> None:
        if self._has_thread:
            self._changes.put(None)

    def _add(self, timer: _Timer) -> None:
        with self._lock:
            timer.cpu = process_time()
            self._timers[getattr(timer.event, "type", timer.event)] = timer
            self._services.has_to_stay = True
            self.wake()
            if not self._has_thread:
                self._has_thread = True
                spawn(self._run)

    def catch_up(self) -> None:
        """Our thread needs the GIL, and so may be late where SDL's would not have been."""
        if self._timers:
            self._post_due()

    def _read(self, read: _Call, /, *args: Any, **kwargs: Any) -> Any:
        self.catch_up()
        return read(*args, **kwargs)

    def _run(self) -> None:
        while True:
            pause = self._post_due()
            with suppress(Empty):
                self._changes.get(timeout=None if self._services.clock.is_frozen else pause)

    def _post_due(self) -> float | None:
        """Returns the seconds until the next."""
        with self._lock:
            now: float = self._now()
            while self._timers:
                kind, timer = min(self._timers.items(), key=lambda item: item[1].due)
                if timer.due > now:
                    return timer.due - now
                self._fire(kind, timer, now)
        return None

    def _fire(self, kind: int, timer: _Timer, now: float) -> None:
        # SDL makes up for no time in which the process has not run, as after Ctrl-Z.
        if now - timer.due > (cpu := process_time()) - timer.cpu + _SUSPENDED_SECONDS:
            timer.due = now
        timer.due = timer.then.popleft() if timer.then else timer.due + timer.period
        if timer.due > now:
            timer.cpu = cpu
        timer.left -= 1
        if timer.left <= 0 or not self._has_video():
            self._timers.pop(kind, None)
        with suppress(self._pygame.error):  # the queue is full or closed, and SDL's timer would drop it too
            self.post(timer.event if hasattr(timer.event, "type") else self._event_of(timer.event))
