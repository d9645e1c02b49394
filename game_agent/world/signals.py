"""Signals during a stop: interval timers pause, and handlers wait."""

import _signal  # type: ignore[import-not-found]
import _thread
from threading import get_ident, main_thread

from ..runtime.cpython.signals import swap_handler
from ..runtime.signal_steps import SteppingHandler

_TIMERS = [getattr(_signal, name) for name in dir(_signal) if name.startswith("ITIMER_")]
# Ctrl-C, `kill` and the host's `quit` have to end a stopped game too.
_ENDING = [getattr(_signal, name) for name in ("SIGINT", "SIGBREAK", "SIGTERM") if hasattr(_signal, name)]


class SearchingHandler(SteppingHandler):
    """A replay's own. No stop holds it, or it would miss the instructions that follow the stop."""


class IntervalTimers:
    """Those of `signal.setitimer` and `signal.alarm`."""

    def __init__(self) -> None:
        self._paused: dict[int, tuple[float, float]] = {}

    def freeze(self) -> None:
        self._paused = {timer: _signal.setitimer(timer, 0) for timer in _TIMERS}

    def thaw(self) -> None:
        while self._paused:
            timer, (left, period) = self._paused.popitem()
            if (left or period) and not any(_signal.getitimer(timer)):  # or the user has set it anew
                _signal.setitimer(timer, left or period, period)


class HeldSignals:
    """Python runs handlers on the main thread, wherever that is: also in the middle of a stop."""

    def __init__(self) -> None:
        self._handlers: dict[int, object] = {}
        self._arrived: dict[int, None] = {}  # in order, and each once
        self._loops_socket = -1

    def hold(self) -> None:
        if get_ident() != main_thread().ident:
            return
        for number in _signal.valid_signals().difference(self._handlers):
            handler = _signal.getsignal(number)
            is_games = callable(handler) and not isinstance(handler, SearchingHandler)
            if _is_asyncios(handler) or (is_games and number not in _ENDING):
                self._handlers[number] = handler
                swap_handler(number, self._note)
        if self._loops_socket < 0 and self._holds_asyncios():
            self._loops_socket = _signal.set_wakeup_fd(-1)

    def _holds_asyncios(self) -> bool:
        return any(
            _is_asyncios(handler) and _signal.getsignal(number) == self._note
            for number, handler in self._handlers.items()
        )

    def _note(self, number: int, frame: object) -> None:
        self._arrived[number] = None

    def release(self) -> list[int]:
        """Returns the signals that came, for `send_again`."""
        if get_ident() != main_thread().ident:
            return []
        socket, self._loops_socket = self._loops_socket, -1
        if socket >= 0 and self._holds_asyncios():  # or the user has removed them, and it may be closed
            if (newer := _signal.set_wakeup_fd(socket)) >= 0:
                _signal.set_wakeup_fd(newer)
        while self._handlers:
            number, handler = self._handlers.popitem()
            if _signal.getsignal(number) == self._note:
                swap_handler(number, handler)
        arrived, self._arrived = self._arrived, {}
        return list(arrived)


def _is_asyncios(handler: object) -> bool:
    """That one does nothing. The loop calls the game's for each byte that Python writes to its socket."""
    return getattr(handler, "__module__", "") == "asyncio.unix_events"


def send_again(numbers: list[int]) -> None:
    for number in numbers:
        if not callable(_signal.getsignal(number)):  # the handler has gone, and the default may be to die
            continue
        if hasattr(_signal, "pthread_kill"):
            _signal.pthread_kill(main_thread().ident, number)
        else:
            _thread.interrupt_main(number)  # type: ignore[arg-type]
