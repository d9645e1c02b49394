"""Clocks, dates and sleeps."""

import time

from ..gate import gate
from ..source import Source

_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time")


def declare() -> None:
    for name in (*_CLOCKS, *(f"{each}_ns" for each in _CLOCKS)):
        gate.declare(time, name, Source(f"time.{name}"))
    gate.declare(time, "sleep", Source("time.sleep", spare=lambda *_: None))
