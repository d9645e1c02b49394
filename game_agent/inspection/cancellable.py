"""Running what may call the game's code, on this very thread: its errors are answers, and it can be ended."""

from _signal import SIG_DFL, getsignal  # type: ignore[import-not-found]
from _signal import signal as set_handler
from collections.abc import Callable
from math import inf
from threading import get_ident, main_thread
from time import monotonic
from typing import Any, TypeVar

from ...protocol.errors import LocalError
from ..runtime import forks
from ..runtime.errors import describe_error
from ..runtime.standstill import fair_lap
from ..runtime.threads import Interrupted
from .interrupts import WAKE_UP, interrupt, watchdog

_Result = TypeVar("_Result")
_AGAIN_SECONDS = 0.25  # a bare `except` may swallow an interrupt

_lock = forks.new_lock()


class TooSlow(LocalError):
    pass


class Call:
    """One run of the game's code."""

    def __init__(self, patience: float) -> None:
        self.thread = get_ident()
        self._until_interrupt, self._looked_at = patience, monotonic()
        self.is_running = True
        self.interrupts = 0
        self.hears_signal = can_be_woken()

    def interrupt(self) -> None:
        with _lock:
            if not self.is_running:
                return
            self.interrupts += 1
            self._until_interrupt, self._looked_at = _AGAIN_SECONDS, monotonic()
            interrupt(self.thread, Interrupted, hears_signal=self.hears_signal)

    def interrupt_if_due(self) -> bool:
        before, self._looked_at = self._looked_at, monotonic()
        self._until_interrupt -= fair_lap(self._looked_at - before)
        if self._until_interrupt < 0:
            self.interrupt()
        return self.is_running


class Cancellable:
    def __init__(self) -> None:
        self.calls: list[Call] = []

    def run(self, work: Callable[[], _Result], patience: float = inf) -> _Result:
        """Raises LocalError, whatever goes wrong: TooSlow after `patience` seconds."""
        call = Call(patience)
        sets_handler = call.hears_signal and getsignal(WAKE_UP) is not _on_wake_up
        try:
            try:
                if sets_handler:
                    set_handler(WAKE_UP, _on_wake_up)
                self.calls.append(call)
                if patience < inf:
                    watchdog.add(call.interrupt_if_due)
                return work()
            finally:
                call.is_running = False
                with _lock:
                    if call.interrupts:  # one that is on its way must land here
                        for _ in range(1000):
                            pass
        except LocalError:
            raise
        except Interrupted:
            if not call.interrupts:
                raise  # it is meant for a call around this one
            raise (TooSlow if patience < inf else LocalError)("cancelled") from None
        except BaseException as error:
            if patience < inf and isinstance(error, KeyboardInterrupt):
                raise  # the user did not start this call, so the key was meant for the game
            raise LocalError(describe_error(error)) from None
        finally:
            self.calls = [each for each in self.calls if each is not call]
            watchdog.remove(call.interrupt_if_due)
            if sets_handler:
                set_handler(WAKE_UP, SIG_DFL)

    def cancel(self) -> None:
        for call in self.calls:
            if not call.interrupts:
                call.interrupt()
                watchdog.add(call.interrupt_if_due)


def can_be_woken() -> bool:
    """Whether any wait of this thread's can be ended. Only the main thread runs signal handlers."""
    return (
        bool(WAKE_UP) and get_ident() == main_thread().ident and getsignal(WAKE_UP) in (SIG_DFL, _on_wake_up)
    )


def _on_wake_up(*_: Any) -> None:
    """Being called is enough: the interrupt is raised in here, and ends the wait."""
