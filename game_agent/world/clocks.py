"""Game time: Python's clocks as the game reads them, which stand still while we hold the game."""

import sys
import time
from collections.abc import Callable
from threading import get_ident
from types import FrameType
from typing import Any

from ..runtime import forks
from ..runtime.hooks import Hook
from ..runtime.patcher import Patcher
from ..runtime.threads import in_agent
from .callers import caller_past_gate

true_time = time.perf_counter  # for the debugger's own readings, which no stop holds back
# A thread's own time, which a busy machine does not add to. Windows counts that only in steps of 16 ms.
effort = true_time if sys.platform == "win32" else time.thread_time
_STEADY = ("perf_counter", "perf_counter_ns", "monotonic", "monotonic_ns")
_CALENDAR = ("time", "time_ns")


class PausableClock:
    """One clock that can stand still.

    Even then it runs for a thread that `may_borrow`, or an expression that waits for it would never end.
    Such a loan is that thread's alone, and is forgotten afterwards.
    """

    def __init__(self, true: Callable[[], Any], may_borrow: Callable[[], bool] = bool) -> None:
        self.true, self._may_borrow = true, may_borrow
        self.loans: dict[int, Any] = {}  # when each thread's began
        self.reset()

    def reset(self, lag: Any = 0) -> None:
        # How far behind, where it last stood, and if it is still.
        self._state: tuple[Any, Any, bool] | None = (lag, 0, False) if lag else None

    def read(self) -> Any:
        now = self.true()
        if not (state := self._state):
            return now
        lag, stood_at, is_still = state
        if is_still and self._may_borrow():
            return stood_at + (now - self.loans.setdefault(get_ident(), now))
        return stood_at if is_still or now - lag < stood_at else now - lag

    def read_without_loan(self) -> Any:
        state = self._state
        return state[1] if state and state[2] else self.read()

    def freeze(self) -> None:
        self.loans.clear()
        self._state = 0, self.read_without_loan(), True

    def thaw(self) -> None:
        if self._state:
            self._state = self.true() - self._state[1], self._state[1], False


class GameClock:
    def __init__(self) -> None:
        self.is_behind = False
        self.is_frozen = False
        self.was_held = False
        self.freezes = 0  # so far
        self.froze: Hook[[]] = Hook()
        self.thawed: Hook[[]] = Hook()
        # Whether the call of `time.time` or `datetime.now` that this frame is making wants game time.
        self.measures_interval: Callable[[FrameType], object] = lambda caller: False
        self.waited = 0.0  # in all, by the engine for its next frame
        self._waits_since: float | None = None
        self._running = PausableClock(true_time)  # it stands still even for a game that is given real time
        self.running: Callable[[], float] = true_time  # its `read` from the first hold on
        self._clocks: list[PausableClock] = []
        self._pythons: dict[str, PausableClock] = {}  # by their names in `time`
        self._lends_to_all = False
        self._holders: list[int] = []  # a thread for each hold
        self._lock = forks.new_lock()
        forks.repair.add(self._run_on)

    def dial(self, true: Callable[[], Any]) -> PausableClock:
        """A clock on game time. Every clock that the game reads passes through here."""
        self._clocks.append(PausableClock(true, lambda: self._lends_to_all or self.exempts_thread()))
        return self._clocks[-1]

    def exempts_thread(self) -> bool:
        """Whether this thread must not wait for game time to go on, since that is up to it."""
        return (ident := get_ident()) in in_agent or ident in self._holders

    def lend_to_all(self, is_wanted: bool) -> None:
        if self._lends_to_all and not is_wanted:
            for each in self._clocks:
                for ident in set(each.loans).difference(self._holders):
                    each.loans.pop(ident, None)
        self._lends_to_all = is_wanted

    def end_loan(self) -> None:
        for each in self._clocks:
            each.loans.pop(get_ident(), None)

    def install(self, patcher: Patcher) -> None:
        for name in (*_STEADY, *_CALENDAR):
            clock = self._pythons[name] = self.dial(getattr(time, name))
            patcher.stand_in(time, name, clock.read if name in _STEADY else self._for_intervals(clock))

    def calendar(self) -> Any:
        """`time.time` on game time."""
        return self._pythons["time"].read()

    def _for_intervals(self, clock: PausableClock) -> Callable[[], Any]:
        # A `__del__` may come after Python has cleared our globals and the built-ins.
        is_finalizing, any_error = sys.is_finalizing, Exception

        def read() -> Any:
            try:
                if self.is_behind and (caller := caller_past_gate(1)) and self.measures_interval(caller):
                    return clock.read()
            except any_error:
                if not is_finalizing():
                    raise
            return clock.true()

        return read

    def true_reading(self, name: str) -> Any:
        return self._pythons[name].true()

    def lags(self) -> dict[str, float]:
        """How far behind Python's clocks are, for `fall_behind` in a child."""
        clocks = self._pythons if self.is_behind else {}
        return {name: each.true() - each.read_without_loan() for name, each in clocks.items()}

    def fall_behind(self, lags: dict[str, float]) -> None:
        for name in lags.keys() & self._pythons.keys():
            self._pythons[name].reset(lags[name])
            self.is_behind = True

    @property
    def is_held(self) -> bool:
        return bool(self._holders)

    def hold(self, freezes_game_time: bool) -> None:
        """Holds nest, and each belongs to the thread that took it."""
        with self._lock:
            self._holders.append(get_ident())
            if len(self._holders) > 1:
                return
            self.was_held, self.running = True, self._running.read
            self._running.freeze()
            if freezes_game_time:
                self.is_behind = self.is_frozen = True
                self.freezes += 1
                for each in self._clocks:
                    each.freeze()
                self.froze()

    def release(self, holder: int | None = None) -> None:
        holder = holder or get_ident()
        with self._lock:
            if holder in self._holders:  # or a fork has ended the hold
                self._holders.remove(holder)
                if not self._holders and self._thaw():
                    self.thawed()

    def _thaw(self) -> bool:
        """True if game time was frozen."""
        self._running.thaw()
        was_frozen, self.is_frozen, self._lends_to_all = self.is_frozen, False, False
        if was_frozen:
            # The first times the waits. Whatever delay comes between two, no wait ends early by another.
            for each in reversed(self._clocks):
                each.thaw()
        return was_frozen

    def catch_up(self) -> None:
        with self._lock:
            self.is_behind = False
            for each in self._clocks:
                each.reset()

    def _run_on(self) -> None:
        if self._holders:
            self._holders.clear()
            self._thaw()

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
        self._waits_since = self.running()
        try:
            return function(*args, **kwargs)
        finally:
            self.wait_ends()
