"""Clocks and sleeps."""

import os
import time
from typing import Any

from ..gate import gate
from ..source import NOTHING, Call, Source
from .kinds import after_library, as_struct

_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time", "clock_gettime")
_STEP_SECONDS = 0.0001


class SpareTime:
    """Where the recording has no reading, time creeps on from the last one, so that a wait for it ends."""

    def __init__(self) -> None:
        self.date = 0.0  # as `time.time()`: the latest that the replay has seen
        self._passed = 0.0  # in all, by spare readings and sleeps
        self._since: dict[object, tuple[object, float]] = {}

    def sleep(self, seconds: float) -> None:
        self._passed += seconds

    def ahead_of(self, clock: object, last: object) -> float:
        """Seconds that have passed since that reading. None have when it is first asked for."""
        self._passed += _STEP_SECONDS
        if clock not in self._since or self._since[clock][0] != last:
            self._since[clock] = last, self._passed
        return self._passed - self._since[clock][1]

    def now(self) -> float:
        return self.date + self.ahead_of("date", self.date)

    def saw(self, date: float) -> None:
        self.date = max(self.date, date)


spare_time = SpareTime()


def declare() -> None:
    for name in _CLOCKS:
        gate.declare(time, name, _clock(name, 1))
        gate.declare(time, f"{name}_ns", _clock(f"{name}_ns", 10**9))
    gate.declare(time, "sleep", Source("time.sleep", spare=lambda _, __, seconds: spare_time.sleep(seconds)))
    gate.declare(os, "times", _usage("os.times", os.times_result))
    after_library(
        "resource", lambda it: gate.declare(it, "getrusage", _usage("resource.getrusage", it.struct_rusage))
    )


def _clock(name: str, per_second: int) -> Source:
    is_date = name in ("time", "time_ns")
    latest: dict[object, Any] = {}  # by the arguments, which name one of the system's clocks

    def load(value: Any, call: Call, *args: Any) -> Any:
        latest[args] = value
        if is_date:
            spare_time.saw(value / per_second)
        return value

    def spare(last: Any, call: Call, *args: Any) -> Any:
        if is_date:
            value = spare_time.now() * per_second
            return value if per_second == 1 else int(value)
        if args not in latest:
            latest[args] = call(*args) if args or last is NOTHING else last
        ahead = spare_time.ahead_of((name, args), latest[args]) * per_second
        return latest[args] + (ahead if per_second == 1 else int(ahead))

    return Source(f"time.{name}", load=load, spare=spare)


def _usage(name: str, kind: Any) -> Source:
    def spare(last: Any, call: Call, *args: Any) -> Any:
        if last is NOTHING:
            return call(*args)
        ahead = spare_time.ahead_of(name, last)
        return kind([each + ahead if type(each) is float else each for each in last[0]])

    details: dict[str, Any] = as_struct(kind)
    return Source(name, spare=spare, **details)
