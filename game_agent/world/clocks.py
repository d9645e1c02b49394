"""Game time: Python's clocks as the game reads them, which stand still while we hold the game."""

import dis
import sys
import time
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any

from ..runtime import forks
from ..runtime.game_modules import GameModules
from ..runtime.patcher import Patcher

true_time = time.perf_counter  # for the debugger's own readings, which no stop holds back
_STEADY = ("perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns")
_CALENDAR = ("time", "time_ns")


class PausableClock:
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
        self._running = PausableClock(true_time)  # it stands still even for a game that is given real time
        self.running: Callable[[], float] = self._running.read
        self._clocks: list[PausableClock] = []
        self._holds = 0
        self._lock = forks.new_lock()
        forks.repair.add(self._run_on)

    def dial(self, true: Callable[[], Any]) -> PausableClock:
        """A clock on game time. Every clock that the game reads passes through here."""
        self._clocks.append(PausableClock(true))
        return self._clocks[-1]

    def install(self, patcher: Patcher, game_modules: GameModules) -> None:
        for name in _STEADY:
            patcher.stand_in(time, name, self.dial(getattr(time, name)).read)
        for name in _CALENDAR:
            patcher.stand_in(time, name, self._for_game_only(getattr(time, name), game_modules))

    def _for_game_only(self, true: Callable[[], Any], game_modules: GameModules) -> Callable[[], Any]:
        read = self.dial(true).read

        def clock() -> Any:
            if self.is_behind and (caller := sys._getframe().f_back):
                code = caller.f_code
                is_date = "today" in code.co_names and caller.f_lasti in _calls_of_today(code)
                if not is_date and game_modules.has_namespace(caller.f_globals):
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
                for each in self._clocks:
                    each.freeze()
            return freezes_game_time

    def release(self) -> bool:
        """True if game time goes on again."""
        with self._lock:
            self._holds, was_last = max(self._holds - 1, 0), self._holds == 1
            if not was_last:
                return False
            self._running.thaw()
            was_frozen, self.is_frozen = self.is_frozen, False
            if was_frozen:
                for each in self._clocks:
                    each.thaw()
            return was_frozen

    def catch_up(self) -> None:
        with self._lock:
            self.is_behind = False
            for each in self._clocks:
                each.reset()

    def _run_on(self) -> None:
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


@lru_cache(maxsize=256)
def _calls_of_today(code: CodeType) -> frozenset[int]:
    """`date.today()` is written in C and calls `time.time`, so the caller that we see is the game."""
    offsets: set[int] = set()
    steps = [step for step in dis.get_instructions(code) if step.opname not in ("PRECALL", "PUSH_NULL")]
    for load, call in pairwise(steps):
        if load.argval == "today" and call.opname == "CALL":
            offsets.update(range(load.offset, call.offset + 1))
    return frozenset(offsets)
