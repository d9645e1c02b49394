"""Python's clocks in a retry. At the arrival game time goes on from the recorded readings."""

from datetime import datetime
from functools import partial
from typing import Any

from ....engines.registry import engines
from ....world.retry import Retry
from ....world.source import Call

_CLOCKS = ("time", "perf_counter", "monotonic")


class RetryClocks:
    def __init__(self, retry: Retry) -> None:
        self._retry = retry
        self._last: dict[str, tuple[float, float]] = {}  # seconds as read, and the retry's at that moment
        for name in _CLOCKS:
            retry.use(partial(self._read, name, 1), f"time.{name}")
            retry.use(partial(self._read, name, 10**9), f"time.{name}_ns")
        retry.use(self._read_date, "datetime.now")
        retry.arriving.add(self._go_on)

    def _read(self, name: str, per_second: int, fed: Call, call: Call) -> Any:
        self._last[name] = (value := fed()) / per_second, self._retry.seconds
        return value

    def _read_date(self, fed: Call, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        date = fed(*args, **kwargs)
        self._last["time"] = datetime.timestamp(date), self._retry.seconds
        return date

    def _go_on(self) -> None:
        clock, lags = engines.services.clock, {}
        for name, (value, then) in self._last.items():
            for spelling, per_second in ((name, 1), (f"{name}_ns", 10**9)):
                lag = clock.true_reading(spelling) - (value + self._retry.seconds - then) * per_second
                lags[spelling] = lag if per_second == 1 else int(lag)
        clock.fall_behind(lags)
        clock.is_behind = True
