"""pygame's clocks on game time. Until the first stop, pygame's own do all the work."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..kit import EngineServices, true_time
from .frames import Frames
from .timers import Timers

_Call = Callable[..., Any]
_TICKS_IN_AN_AVERAGE = 10
_MOST_CLOCKS = 64
_MOST_FREEZES = 1000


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


@dataclass
class _Freeze:
    game_time: int  # in milliseconds
    began: float  # in true time
    ended: float = math.inf


def describe_clock(fps: float) -> str:
    return f"<Clock(fps={fps:.2f})>"


class Timing:
    def __init__(self, pygame: Any, services: EngineServices, frames: Frames) -> None:
        self._clock, self._waits = services.clock, services.waits
        self._seconds = services.clock.dial(true_time)
        self._ticks = services.clock.dial(pygame.time.get_ticks)
        self._paces: dict[int, _Pace] = {}
        self._freezes: list[_Freeze] = []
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

    def freeze(self) -> None:
        if len(self._freezes) >= _MOST_FREEZES:  # slow motion makes one in each tick
            del self._freezes[1::2]
        self._freezes.append(_Freeze(self._now(), true_time()))

    def thaw(self) -> None:
        if self._freezes:
            self._freezes[-1].ended = true_time()
        self.timers.wake()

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
        """It was made, or last ticked, at a true time from which game time ran on to the next freeze."""
        fps, then = self._true_fps(clock), true_time() - true_tick(clock) / 1000
        freeze = next((it for it in self._freezes if it.ended >= then), _Freeze(self._now(), true_time()))
        last = freeze.game_time - max(int((freeze.began - then) * 1000), 0)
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
