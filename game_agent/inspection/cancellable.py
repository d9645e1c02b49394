"""Running what may call the game's code, on this very thread: its errors are answers, and it can be ended."""

import _signal  # type: ignore[import-not-found]
from _signal import SIG_DFL, getsignal
from _signal import signal as set_handler
from collections.abc import Callable
from math import inf
from threading import Condition, get_ident, main_thread
from time import monotonic, sleep
from types import FrameType
from typing import Any, TypeVar

from ...protocol.errors import LocalError
from ..runtime import forks
from ..runtime.cpython.frame_locals import read_locals
from ..runtime.cpython.threads import raise_in_thread
from ..runtime.errors import describe_error
from ..runtime.threads import Interrupted, game_frames, is_agent_frame, spawn, stack_of

_WAKE_UP = getattr(_signal, "SIGURG", 0)  # no game uses it, and it does nothing by default; Windows has none

_Result = TypeVar("_Result")
_NAP_SECONDS = 0.05
_NAPS_BEFORE_LEAVING = 20
_AGAIN_SECONDS = 0.25  # a bare `except` may swallow an interrupt


class TooSlow(LocalError):
    pass


class Call:
    """One run of the game's code."""

    def __init__(self, patience: float) -> None:
        self.thread = get_ident()
        self.due = monotonic() + patience  # of the next interrupt
        self.is_running = True
        self.interrupts = 0
        self.hears_signal = can_be_woken()

    def interrupt(self) -> None:
        """An exception reaches only a thread that is running Python code, so wake one that waits."""
        with _lock:
            if not self.is_running:
                return
            self.interrupts += 1
            self.due = monotonic() + _AGAIN_SECONDS
            raise_in_thread(self.thread, Interrupted)
            if self.hears_signal:
                _signal.pthread_kill(self.thread, _WAKE_UP)
            else:
                _end_wait(stack_of(game_frames().get(self.thread)))


class Cancellable:
    def __init__(self) -> None:
        self.calls: list[Call] = []

    def run(self, work: Callable[[], _Result], patience: float = inf) -> _Result:
        """Raises LocalError, whatever goes wrong: TooSlow after `patience` seconds."""
        call = Call(patience)
        sets_handler = call.hears_signal and getsignal(_WAKE_UP) is not _on_wake_up
        try:
            try:
                if sets_handler:
                    set_handler(_WAKE_UP, _on_wake_up)
                self.calls.append(call)
                if patience < inf:
                    _watch(call)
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
            _watched.discard(call)
            if sets_handler:
                set_handler(_WAKE_UP, SIG_DFL)

    def cancel(self) -> None:
        for call in self.calls:
            if not call.interrupts:
                call.interrupt()
                _watch(call)


def _end_wait(stack: list[FrameType]) -> None:
    """Events, queues, futures and semaphores all wait in a Condition, for a lock of their own."""
    frame = next((each for each in stack if not is_agent_frame(each)), None)
    if frame and frame.f_code is Condition.wait.__code__:
        if (waiter := read_locals(frame).get("waiter")) and waiter.locked():
            waiter.release()


def can_be_woken() -> bool:
    """Whether any wait of this thread's can be ended. Only the main thread runs signal handlers."""
    return (
        bool(_WAKE_UP)
        and get_ident() == main_thread().ident
        and getsignal(_WAKE_UP) in (SIG_DFL, _on_wake_up)
    )


def _on_wake_up(*_: Any) -> None:
    """Being called is enough: the interrupt is raised in here, and ends the wait."""


_lock = forks.new_lock()
_watched: set[Call] = set()
_watchdogs: list[None] = []  # one item while the thread runs
forks.repair.add(_watchdogs.clear)


def _watch(call: Call) -> None:
    with _lock:
        _watched.add(call)
        if not _watchdogs:
            spawn(_interrupt_the_overdue)
            _watchdogs.append(None)


def _interrupt_the_overdue() -> None:
    idle_naps = 0
    while True:
        sleep(_NAP_SECONDS)
        with _lock:
            _watched.difference_update([call for call in _watched.copy() if not call.is_running])
            idle_naps = 0 if _watched else idle_naps + 1
            if idle_naps > _NAPS_BEFORE_LEAVING:
                _watchdogs.clear()
                return
        for call in _watched.copy():
            if call.due < monotonic():
                call.interrupt()
