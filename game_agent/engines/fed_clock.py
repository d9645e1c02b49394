"""An engine's clock in a retry, which is fed on the way and has to go on from there at the arrival."""

from typing import Any

from ..world.retry import Retry
from ..world.source import Call


class FedClock:
    def __init__(self, retry: Retry, source: str, units_per_second: float = 1) -> None:
        self._retry, self._units_per_second = retry, units_per_second
        self._told, self._seconds_then = 0.0, 0.0
        retry.use(self._read, source)

    def _read(self, fed: Call, call: Call) -> Any:
        self.note(time := fed())
        return time

    def note(self, time: float) -> None:
        """The game has just been told of that time."""
        self._told, self._seconds_then = time, self._retry.seconds

    def now(self) -> float:
        return self._told + (self._retry.seconds - self._seconds_then) * self._units_per_second
