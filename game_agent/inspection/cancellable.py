"""Running what may call the game's code: its errors are answers, and another thread can end it."""

from collections.abc import Callable
from threading import get_ident
from typing import TypeVar

from ...protocol.errors import LocalError
from ..runtime import forks
from ..runtime.cpython.threads import raise_in_thread
from ..runtime.errors import describe_error
from ..runtime.threads import Interrupted

_Result = TypeVar("_Result")


class Cancellable:
    def __init__(self) -> None:
        self._lock = forks.new_lock()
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
                raise_in_thread(self._running_on, Interrupted)
                self._running_on = None
