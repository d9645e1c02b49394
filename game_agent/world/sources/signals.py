"""Signals, and Ctrl-C.

Python runs a handler between any two instructions, and a replay could not find that place again. So a signal
that comes between two readings waits for the next, as if it had been sent that much later. If none comes
soon, the recording ends and the handler runs. So it does at once for a timeout, which is meant to cut short
the very code that is running.
"""

import _signal  # type: ignore[import-not-found]
import _thread
import sys
from functools import partial
from threading import get_ident, main_thread
from time import sleep
from types import FrameType
from typing import Any

from ...runtime.cpython.signals import swap_handler
from ...runtime.faults import as_game
from ...runtime.patcher import Patcher
from ...runtime.threads import hide_our_frames, in_agent, is_agent_frame, spawn, stack_of
from ..gate import gate
from ..signals import send_again
from ..source import Call, Nature, Source
from .kinds import after_library, as_struct, declare_all, no_answer, noted, nothing

_NAME = "a signal"
_PATIENCE_SECONDS, _NAPS = 0.1, 5
_ENDING = [getattr(_signal, name, 0) for name in ("SIGINT", "SIGBREAK", "SIGTERM", "SIGHUP")]
_NEW_HANDLER = Source("signal.signal", Nature.ORDER)
# The agent's handlers are not the game's. asyncio's does nothing: it reads the signal from a socket.
_UNRECORDED = ("hitstop.game_agent", "asyncio.unix_events")

_TIMERS = {
    getattr(_signal, f"SIG{name}"): getattr(_signal, f"ITIMER_{timer}")
    for name, timer in (("ALRM", "REAL"), ("VTALRM", "VIRTUAL"), ("PROF", "PROF"))
    if hasattr(_signal, f"ITIMER_{timer}")
}
_get_timer = getattr(_signal, "getitimer", nothing)

_waiting: dict[int, list[Call]] = {}  # one for each time that it came
_overdue: set[int] = set()


def declare() -> None:
    declare_all(_signal, "signal", "raise_signal pthread_kill pidfd_send_signal", Nature.EFFECT)
    declare_all(_thread, "_thread", "interrupt_main", Nature.EFFECT)
    declare_all(_signal, "signal", "alarm", spare=lambda *_: 0)
    declare_all(_signal, "signal", "setitimer getitimer", spare=lambda *_: (0.0, 0.0))
    declare_all(_signal, "signal", "pause sigwait", spare=no_answer)
    details = as_struct(getattr(_signal, "struct_siginfo", None))
    declare_all(_signal, "signal", "sigwaitinfo sigtimedwait", spare=no_answer, **details)
    declare_all(_signal, "signal", "pthread_sigmask sigpending", save=_save_set, load=_load_set)
    gate.callbacks[_NAME] = _run_handler
    patcher = Patcher()
    gate.patcher.on_undo(partial(_restore_handlers, patcher))
    after_library("signal", partial(_hide_handlers, patcher))
    has_default = _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler
    if noted("handles Ctrl-C", lambda: has_default) and _is_main():
        swap_handler(_signal.SIGINT, _Handler(_signal.default_int_handler))


class _Handler:
    def __init__(self, games: Call) -> None:
        self.games = games

    def __call__(self, number: int, frame: FrameType | None) -> None:
        try:
            tape, lane = gate.tape, gate.lanes.get(get_ident())
            was_overdue = number in _overdue
            _overdue.discard(number)
            if not tape or not lane:
                self.games(number, frame)
            elif tape.is_replay:
                _end_replay_by(number)
            elif lane.is_calling and not lane.is_aside and get_ident() not in in_agent:
                self.run(number)
            elif was_overdue or (_is_timeout(number) and frame and not is_agent_frame(frame)):
                tape.give_up("a signal came while the game read nothing, where a replay could not place it")
                if frame and is_agent_frame(frame):  # the collector's callback, say, would swallow an error
                    spawn(partial(_send_soon, number))
                else:
                    self.games(number, frame)
            elif runs := _waiting.get(number):
                runs.append(partial(self.run, number))
            else:
                lane.before_call = _run_waiting
                runs = _waiting[number] = [partial(self.run, number)]
                spawn(partial(_send_when_overdue, number, runs))
        except BaseException as error:
            hide_our_frames(error)
            raise

    def run(self, number: int) -> None:
        gate.call_back(_NAME, number, self.games, number, _games_frame())


def _is_timeout(number: int) -> bool:
    """Of a timer that does not repeat."""
    if number not in _TIMERS:
        return False
    timer: Any = _get_timer(_TIMERS[number])
    return not timer[1]


def _send_soon(number: int) -> None:
    sleep(_PATIENCE_SECONDS / _NAPS)
    send_again([number])


def _send_when_overdue(number: int, wait: object) -> None:
    for _ in range(_NAPS):  # so that one stall of a busy machine does not use up the patience
        sleep(_PATIENCE_SECONDS / _NAPS)
        if _waiting.get(number) is not wait:
            return
    if _waiting.pop(number, None) is not None:
        _overdue.add(number)
        send_again([number])


def _run_waiting() -> None:
    for number in list(_waiting):
        for run in _waiting.pop(number, ()):
            run()


def _run_handler(number: int) -> None:
    handler = _signal.getsignal(number)
    if isinstance(handler, _Handler):
        as_game(handler.games, number, _games_frame())
    elif gate.tape:
        gate.tape.give_up(f"the recorded run handled signal {number} here, and the replay has no handler")


def _end_replay_by(number: int) -> None:
    """A real signal is not the recorded game's."""
    if number in _ENDING:
        _signal.signal(number, _signal.SIG_DFL)
        _signal.raise_signal(number)


def _games_frame() -> FrameType | None:
    return next((frame for frame in stack_of(sys._getframe(1)) if not is_agent_frame(frame)), None)


def _hide_handlers(patcher: Patcher, signal: Any) -> None:
    """The agent uses `_signal`, and sees what is really there."""

    def set_handler(plain: Call, /, signalnum: int, handler: Any) -> Any:
        as_game(gate.read, _NEW_HANDLER, nothing)  # a signal that waits is still the old handler's
        is_games = callable(handler) and not str(getattr(handler, "__module__", "")).startswith(_UNRECORDED)
        return _games(plain(signalnum, _Handler(handler) if gate.tape and is_games else handler))

    patcher.wrap(signal, "signal", set_handler)
    patcher.wrap(signal, "getsignal", lambda plain, /, signalnum: _games(plain(signalnum)))


def _games(handler: object) -> object:
    return handler.games if type(handler) is _Handler else handler


def _restore_handlers(patcher: Patcher) -> None:
    """Only the main thread may. Otherwise ours stay, unseen, and pass each signal straight on."""
    if _is_main():
        for number in _signal.valid_signals():
            if type(handler := _signal.getsignal(number)) is _Handler:
                swap_handler(number, handler.games)
        patcher.undo()


def _is_main() -> bool:
    return get_ident() == main_thread().ident


def _save_set(numbers: set[int], *args: object) -> list[int]:
    return sorted(numbers)


def _load_set(numbers: list[int], *args: object) -> set[int]:
    return set(numbers)
