"""pygame's clocks and timers on game time. Until the first stop, pygame's own do all the work."""

import sys
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any

from ..kit import EngineServices, PausableClock, new_lock, spawn, true_time
from .frames import Frames

_Call = Callable[..., Any]
_TICKS_IN_AN_AVERAGE = 10
_MOST_CLOCKS = 64


@dataclass
class _Pace:
    """What a `Clock` keeps, in milliseconds of game time."""

    clock: object  # so that no other takes its id
    last: int
    averaged_from: int
    get_fps: float
    get_time: int = 0
    get_rawtime: int = 0
    ticks: int = 0


def describe_clock(fps: float) -> str:
    return f"<Clock(fps={fps:.2f})>"


class Timing:
    def __init__(self, pygame: Any, services: EngineServices, frames: Frames) -> None:
        self._clock, self._waits = services.clock, services.waits
        self._seconds = services.clock.dial(true_time)
        self._ticks = services.clock.dial(pygame.time.get_ticks)
        self._paces: dict[int, _Pace] = {}
        self.timers = Timers(pygame, services, self._seconds)
        clock = pygame.time.Clock
        self._true_fps = clock.get_fps
        services.wrap(pygame.time, "get_ticks", lambda _: self._ticks.read())
        services.wrap(pygame, "quit", self._quit)
        for name, wait in (("tick", pygame.time.wait), ("tick_busy_loop", pygame.time.delay)):
            frames.around[f"Clock.{name}"] = self._ticker(wait)
        for name in ("get_time", "get_rawtime", "get_fps"):
            services.wrap(clock, name, self._getter(name))
        for name in ("__repr__", "__str__"):
            services.wrap(clock, name, self._describe)
        for name in ("wait", "delay"):
            frames.around[f"time.{name}"] = partial(services.clock.waiting, self._wait)

    def keep_pace(self, clock: object, step: int, fps: float) -> None:
        """While a retry catches up, for each tick of a `Clock`."""
        self._add(_Pace(clock, 0, 0, fps, step))

    def go_on_from(self, ticks: int) -> None:
        """At a retry's arrival. `ticks` is for `get_ticks`."""
        self._ticks.reset(self._ticks.true() - ticks)
        for pace in self._paces.values():
            pace.last = pace.averaged_from = self._now()

    def _wait(self, wait: _Call, milliseconds: int, /) -> Any:
        if type(milliseconds) is not int or milliseconds <= 0:
            return wait(milliseconds)
        since, began = self._waits.mark(), self._now()
        waited = self._waits.wait(milliseconds / 1000, lambda seconds: wait(round(seconds * 1000) or 1))
        return max(self._now() - began, milliseconds) if self._waits.has_frozen_since(since) else waited

    def _quit(self, quit: _Call) -> None:
        self.timers.clear()
        quit()
        self._ticks.reset()  # SDL counts from 0 again

    def _getter(self, name: str) -> _Call:
        def get(true: _Call, clock: object) -> Any:
            return getattr(pace, name) if (pace := self._paces.get(id(clock))) else true(clock)

        return get

    def _describe(self, true: _Call, clock: object) -> Any:
        return describe_clock(pace.get_fps) if (pace := self._paces.get(id(clock))) else true(clock)

    def _ticker(self, wait: _Call) -> _Call:
        def tick(true: _Call, clock: object, /, *args: Any, **kwargs: Any) -> Any:
            if not self._clock.is_behind:
                self._paces.clear()
                return self._clock.waiting(true, clock, *args, **kwargs)
            pace = self._paces.get(id(clock)) or self._take_over(clock, true)
            return self._tick(pace, wait, *args, **kwargs)

        return tick

    def _now(self) -> int:
        return int(self._seconds.read_without_loan() * 1000)

    def _add(self, pace: _Pace) -> _Pace:
        if len(self._paces) >= _MOST_CLOCKS:  # some games make one on every frame
            self._paces = {key: it for key, it in self._paces.items() if sys.getrefcount(it.clock) > 2}
        self._paces[id(pace.clock)] = pace
        return pace

    def _take_over(self, clock: object, true_tick: _Call) -> _Pace:
        fps, now = self._true_fps(clock), self._now()
        last = min(int(true_time() * 1000) - true_tick(clock), now)  # its last tick came before any stop
        return self._add(_Pace(clock, last, last, fps))

    def _tick(self, pace: _Pace, wait: _Call, framerate: float = 0) -> int:
        pace.get_rawtime = self._now() - pace.last
        if framerate and (left := int(1000 / framerate) - pace.get_rawtime) > 0:
            self._clock.waiting(wait, left)
        now = self._now()
        pace.get_time, pace.last = now - pace.last, now
        pace.ticks += 1
        if pace.ticks >= _TICKS_IN_AN_AVERAGE and now > pace.averaged_from:
            pace.get_fps = 1000 * pace.ticks / (now - pace.averaged_from)
            pace.ticks, pace.averaged_from = 0, now
        return pace.get_time


@dataclass
class _Timer:
    event: Any
    period: float
    due: float  # in game time
    left: float  # firings
    is_ours: bool = False
    then: deque[float] = field(default_factory=deque)  # later firings, where it has no period


class Timers:
    """SDL cannot start a timer in the middle of its period, so a stop moves each to a thread of ours."""

    def __init__(self, pygame: Any, services: EngineServices, seconds: PausableClock) -> None:
        self._pygame, self._clock, self._now = pygame, services.clock, seconds.read_without_loan
        self._true_set_timer = pygame.time.set_timer
        self._timers: dict[int, _Timer] = {}  # by event type
        self.kinds: set[int] = set()  # each that has been set since we came
        self._lock = new_lock()
        self._changed = Event()
        self._has_thread = False
        services.wrap(pygame.time, "set_timer", self._set_timer)

    def _set_timer(self, set_timer: _Call, /, event: Any, millis: int, loops: int = 0) -> None:
        with self._lock:
            set_timer(event, millis, loops)
            kind = getattr(event, "type", event)
            self.kinds.add(kind)
            self._timers.pop(kind, None)
            if millis > 0:
                period = millis / 1000
                self._timers[kind] = _Timer(event, period, self._now() + period, loops or float("inf"))
            if self._clock.is_frozen:
                self.freeze()

    def take_over(self, event: Any, period: float, passed: float, left: float) -> None:
        """Starts one in the middle of its period."""
        with self._lock:
            due = self._now() + max(period - passed, 0)
            self._timers[getattr(event, "type", event)] = _Timer(event, period, due, left, is_ours=True)
            self.thaw()

    def post_at(self, event: Any, due: float) -> None:
        """One firing of a timer that is not known here, at that game time."""
        with self._lock:
            if timer := self._timers.get(event.type):
                timer.then.append(due)
                timer.left += 1
            else:
                self._timers[event.type] = _Timer(event, 0, due, 1, is_ours=True)
                self.thaw()

    def clear(self) -> None:
        with self._lock:
            self._timers.clear()

    def freeze(self) -> None:
        with self._lock:
            for kind, timer in list(self._timers.items()):
                if not timer.is_ours:
                    self._true_set_timer(kind, 0)
                    timer.is_ours = True
                    self._pass(kind, timer, int((self._now() - timer.due) // timer.period) + 1)

    def thaw(self) -> None:
        with self._lock:
            self._changed.set()
            if self._timers and not self._has_thread:
                self._has_thread = True
                spawn(self._run)

    def _pass(self, kind: int, timer: _Timer, firings: int) -> None:
        timer.due = timer.then.popleft() if timer.then else timer.due + firings * timer.period
        timer.left -= firings
        if timer.left <= 0:
            del self._timers[kind]

    def _run(self) -> None:
        while True:
            with self._lock:
                self._changed.clear()
                ours = {kind: timer for kind, timer in self._timers.items() if timer.is_ours}
                if not ours:
                    self._has_thread = False
                    return
                kind = min(ours, key=lambda each: ours[each].due)
                timer, pause = ours[kind], ours[kind].due - self._now()
                if pause <= 0:
                    self._post(timer.event)
                    self._pass(kind, timer, 1)
                    continue
            self._changed.wait(None if self._clock.is_frozen else pause)

    def _post(self, event: Any) -> None:
        events = self._pygame.event
        try:
            events.post(event if hasattr(event, "type") else events.Event(event))
        except self._pygame.error:  # the queue is full or closed, and SDL's timer would drop it too
            return
