"""Clocks and sleeps."""

import os
import time
from typing import Any

from ..gate import gate
from ..source import NOTHING, Call, Source
from .kinds import after_library, as_struct, noted, nothing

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
    names = [name for each in _CLOCKS for name in (each, f"{each}_ns") if hasattr(time, name)]
    plain = [name for name in names if "gettime" not in name]
    at_start = noted("clocks", lambda: {it: getattr(time, it)() for it in plain}, is_inherited=True) or {}
    for name in names:
        clock = _Clock(name, at_start.get(name))
        gate.declare(time, name, Source(f"time.{name}", load=clock.load, spare=clock.spare))
    sleep = Source("time.sleep", spare=lambda _, __, seconds: spare_time.sleep(seconds), look=nothing)
    gate.declare(time, "sleep", sleep)
    gate.declare(os, "times", _usage("os.times", os.times_result))
    after_library(
        "resource", lambda it: gate.declare(it, "getrusage", _usage("resource.getrusage", it.struct_rusage))
    )


class _Clock:
    """What a replay gives for one function of `time`. Its arguments may name one of the system's clocks."""

    def __init__(self, name: str, at_start: float | None) -> None:
        self._name, self._at_start = name, at_start
        self._is_date = name in ("time", "time_ns")
        self._per_second = 10**9 if name.endswith("_ns") else 1
        self._latest: dict[object, Any] = {}
        self._highest: dict[object, Any] = {}  # of the spare readings in a test
        self._shift: dict[object, Any] = {}  # which keeps a test's clock from going back after those

    def load(self, value: Any, call: Call, *args: Any) -> Any:
        if self._highest:
            least = self._highest.get(args, value) + self._units(_STEP_SECONDS)
            if args in self._highest and value + self._shift.get(args, 0) < least:
                self._shift[args] = least - value
            value += self._shift.get(args, 0)
        self._latest[args] = value
        if self._is_date:
            spare_time.saw(value / self._per_second)
        return value

    def spare(self, last: Any, call: Call, *args: Any) -> Any:
        if args not in self._latest:
            self._latest[args] = call(*args) if self._at_start is None else self._at_start
        if last is not NOTHING and not args:  # a test passes over the readings that today's code leaves out
            self._latest[args] = max(self._latest[args], last + self._shift.get(args, 0))
        latest = self._latest[args]
        if self._is_date:
            spare_time.saw(latest / self._per_second)
            value = self._units(spare_time.now())
        else:
            value = latest + self._units(spare_time.ahead_of((self._name, args), latest))
        if gate.is_fed:
            value = self._highest[args] = max(value, self._highest.get(args, value))
        return value

    def _units(self, seconds: float) -> float:
        return seconds if self._per_second == 1 else int(seconds * self._per_second)


def _usage(name: str, kind: Any) -> Source:
    def spare(last: Any, call: Call, *args: Any) -> Any:
        if last is NOTHING:
            return call(*args)
        ahead = spare_time.ahead_of(name, last)
        return kind([each + ahead if type(each) is float else each for each in last[0]])

    return Source(name, spare=spare, **as_struct(kind))
