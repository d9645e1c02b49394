"""Signals in a retry. The recorded ones come on the way, and the game's timers start at the arrival."""

import _signal  # type: ignore[import-not-found]
import math
from functools import partial
from typing import Any

from ....world.gate import gate
from ....world.retry import Retry
from ....world.source import Call
from ....world.sources.signals import IN_READING, PLACED, run_handler

_SIGNALS = {  # by timer
    getattr(_signal, f"ITIMER_{timer}"): getattr(_signal, name)
    for timer, name in (("REAL", "SIGALRM"), ("VIRTUAL", "SIGVTALRM"), ("PROF", "SIGPROF"))
    if hasattr(_signal, name)
}
_LEAST_SECONDS = 0.1  # for one that is overdue: a signal in the arrival itself would end the recording


class RetrySignals:
    def __init__(self, retry: Retry) -> None:
        self._retry = retry
        self._repeating: dict[int, Call] = {}  # each by its signal
        self._once: dict[int, tuple[Call, float]] = {}  # with the retry's seconds at which it is due
        retry.use(self._set_timer, "signal.setitimer")
        retry.use(self._set_alarm, "signal.alarm")
        retry.callbacks[IN_READING] = self._handle
        retry.callbacks[PLACED] = lambda data: self._handle(data[0])
        retry.arriving.add(self._start_timers)

    def _set_timer(self, fed: Call, call: Call, which: int, seconds: float, interval: float = 0, /) -> Any:
        if number := _SIGNALS.get(which):
            self._set(number, partial(call, which), 0 if interval else seconds)
            if seconds and interval:
                self._repeating[number] = partial(call, which, interval, interval)
        return fed(which, seconds, interval)

    def _set_alarm(self, fed: Call, call: Call, seconds: int, /) -> Any:
        self._set(_SIGNALS[0], lambda left: call(math.ceil(left)), seconds)
        return fed(seconds)

    def _set(self, number: int, start: Call, seconds: float) -> None:
        self._repeating.pop(number, None)
        self._once.pop(number, None)
        if seconds:
            self._once[number] = start, self._retry.seconds + seconds

    def _handle(self, number: int) -> None:
        self._once.pop(number, None)
        gate.call_back(IN_READING, number, run_handler, number)

    def _start_timers(self) -> None:
        for start in self._repeating.values():
            start()
        for number, (start, due) in self._once.items():
            # asyncio hears of a signal through a socket, so there only the time tells whether it has come.
            is_asyncios = getattr(_signal.getsignal(number), "__module__", "") == "asyncio.unix_events"
            if (left := due - self._retry.seconds) > 0 or not is_asyncios:
                start(max(left, _LEAST_SECONDS))
