"""Game time: Python's clocks as the game reads them, which stand still while we hold the game."""

import dis
import os
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from threading import RLock
from types import CodeType
from typing import Any

from ..patching import Patcher
from .ownership import Ownership

true_time = time.perf_counter  # before any patch
_STEADY = ("perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns")
_CALENDAR = ("time", "time_ns")


class Dial:
    """One clock that can stand still."""

    def __init__(self, true: Callable[[], Any]) -> None:
        self.true = true
        self.reset()

    def reset(self) -> None:
        self._state: tuple[Any, Any, bool] | None = None  # how far behind, where it last stood, and if still

    def read(self) -> Any:
        now = self.true()
        if not (state := self._state):
            return now
        lag, stood_at, is_still = state
        return stood_at if is_still or now - lag < stood_at else now - lag

    def freeze(self) -> None:
        self._state = 0, self.read(), True

    def thaw(self) -> None:
        if self._state:
            self._state = self.true() - self._state[1], self._state[1], False


class GameClock:
    def __init__(self) -> None:
        self.is_behind = False
        self.is_frozen = False
        self.waited = 0.0  # in all, by the engine for its next frame
        self._waits_since: float | None = None
        self._running = Dial(true_time)  # it stands still even for a game that is given real time
        self.running: Callable[[], float] = self._running.read
        self._dials: list[Dial] = []
        self._holds = 0
        self._lock = RLock()

    def dial(self, true: Callable[[], Any]) -> Dial:
        """The game's view of a clock."""
        self._dials.append(Dial(true))
        return self._dials[-1]

    def install(self, patcher: Patcher, ownership: Ownership) -> None:
        for name in _STEADY:
            patcher.stand_in(time, name, _as_function(self.dial(getattr(time, name)).read))
        for name in _CALENDAR:
            patcher.stand_in(time, name, self._for_game_only(getattr(time, name), ownership))
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._run_on)

    def _for_game_only(self, true: Callable[[], Any], ownership: Ownership) -> Callable[[], Any]:
        read = self.dial(true).read

        def clock() -> Any:
            if self.is_behind and (caller := sys._getframe().f_back):
                code = caller.f_code
                is_date = "today" in code.co_names and caller.f_lasti in _calls_of_today(code)
                if not is_date and ownership.has_namespace(caller.f_globals):
                    return read()
            return true()

        return clock

    @property
    def is_held(self) -> bool:
        return self._holds > 0

    def hold(self, freezes_game_time: bool) -> bool:
        """Holds nest. True if this one has frozen game time."""
        with self._lock:
            self._holds += 1
            if self._holds > 1:
                return False
            self._running.freeze()
            if freezes_game_time:
                self.is_behind = self.is_frozen = True
                for dial in self._dials:
                    dial.freeze()
            return freezes_game_time

    def release(self) -> bool:
        """True if game time goes on again."""
        with self._lock:
            self._holds, was_last = max(self._holds - 1, 0), self._holds == 1
            if not was_last:
                return False
            self._running.thaw()
            was_frozen, self.is_frozen = self.is_frozen, False
            for dial in self._dials if was_frozen else ():
                dial.thaw()
            return was_frozen

    def catch_up(self) -> None:
        with self._lock:
            self.is_behind = False
            for dial in self._dials:
                dial.reset()

    def _run_on(self) -> None:
        self._lock = RLock()
        while self._holds:
            self.release()

    # An engine says when it only waits for the next frame, which is not the game being slow.

    @property
    def is_waiting(self) -> bool:
        return self._waits_since is not None

    def worked(self) -> float:
        """Seconds in all that the game has neither been held nor waited."""
        since = self._waits_since
        return (self.running() if since is None else since) - self.waited

    def wait_begins(self) -> None:
        self._waits_since = self.running()

    def wait_ends(self) -> None:
        if (since := self._waits_since) is not None:
            self.waited += self.running() - since
            self._waits_since = None

    def waiting(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self._waits_since is not None:
            return function(*args, **kwargs)
        self.wait_begins()
        try:
            return function(*args, **kwargs)
        finally:
            self.wait_ends()


def _as_function(read: Callable[[], Any]) -> Callable[[], Any]:
    return lambda: read()


@lru_cache(maxsize=256)
def _calls_of_today(code: CodeType) -> frozenset[int]:
    """`date.today()` is written in C and calls `time.time`, so the caller that we see is the game."""
    offsets: set[int] = set()
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("PRECALL", "PUSH_NULL")]
    for load, call in pairwise(steps):
        if load.argval == "today" and call.opname == "CALL":
            offsets.update(range(load.offset, call.offset + 1))
    return frozenset(offsets)
