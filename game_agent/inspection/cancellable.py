"""Running what may call the game's code: its errors are answers, and another thread can end it."""

from collections.abc import Callable
from threading import Lock, get_ident
from typing import TypeVar

from ...protocol.errors import LocalError
from ..threads import Interrupted, interrupt
from .evaluate import describe_error

_Result = TypeVar("_Result")


class Cancellable:
    def __init__(self) -> None:
        self._lock = Lock()
        self._running_on: int | None = None

    def run(self, work: Callable[[], _Result]) -> _Result:
        """Raises LocalError, whatever goes wrong."""
        try:
            try:
                self._running_on = get_ident()
                return work()
            finally:
                with self._lock:
                    was_cancelled, self._running_on = self._running_on is None, None
                for _ in range(1000 * was_cancelled):  # an interrupt on its way must land here
                    pass
        except LocalError:
            raise
        except Interrupted:
            raise LocalError("cancelled") from None
        except BaseException as error:
            raise LocalError(describe_error(error)) from None

    def cancel(self) -> None:
        with self._lock:
            if self._running_on is not None:
                interrupt(self._running_on)
                self._running_on = None
