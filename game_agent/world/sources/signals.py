"""Signals, and Ctrl-C. A handler runs at once: within a reading, or at a place that a replay finds again.

Only our own work on the main thread holds it up, since that is no part of the recorded run. Then it runs at
the game's next instruction. If that does not come soon, the recording ends and the handler runs.
"""

import _signal  # type: ignore[import-not-found]
import _thread
import sys
from functools import partial
from operator import index
from threading import get_ident, main_thread
from time import sleep
from types import FrameType
from typing import Any

from ...runtime.cpython.signals import swap_handler
from ...runtime.faults import as_game
from ...runtime.limits import explain
from ...runtime.patcher import Patcher
from ...runtime.signal_steps import SteppingHandler, can_step
from ...runtime.threads import in_agent, is_agent_frame, spawn, stack_of
from ..gate import gate
from ..signals import SearchingHandler, send_again
from ..source import Call, Nature, Source
from ..tape import Lane, Tape
from .kinds import after_library, as_set, as_struct, declare_all, no_answer, noted, nothing

PLACED = "a signal between two readings"  # the name of its entry, which holds [its number, its place]
IN_READING = "a signal"
_NAP_SECONDS, _NAPS = 0.01, 10
_ENDING = [getattr(_signal, name, 0) for name in ("SIGINT", "SIGBREAK", "SIGTERM", "SIGHUP")]
_NEW_HANDLER = Source("signal.signal", Nature.ORDER)
# The agent's handlers are not the game's. asyncio's does nothing: it reads the signal from a socket.
_UNRECORDED = ("hitstop.game_agent", "asyncio.unix_events")

_IN_FINALIZER = (
    "a signal has waited for a finalizer that the collector ran, since a replay collects at other times"
)
_WITHOUT_STEPS = (
    "a signal that came during the recording's own work has waited 10 ms and was sent again, "
    "so the descriptor of `set_wakeup_fd`, if there is one, gets its byte again"
)


class Signals:
    wakeup_number = -1  # of the descriptor that the game has given to `set_wakeup_fd`

    def place_of(self, frame: FrameType) -> object:
        """As plain data. A recording puts its own in place of this."""
        return None


class _Wait:
    """Of a signal that has come during our own work."""

    is_stepping = False
    limit = ""  # to tell of, if it has to be sent again
    was_sent_again = False
    naps = 0  # that the main thread has seen, so that one stall of a busy machine counts once

    def __init__(self) -> None:
        self.is_over, self.has_left = _thread.allocate_lock(), _thread.allocate_lock()  # released to say so
        self.is_over.acquire()
        self.has_left.acquire()


signals = Signals()
_waiting: dict[int, _Wait] = {}


def declare() -> None:
    declare_all(_signal, "signal", "raise_signal pthread_kill pidfd_send_signal", Nature.EFFECT)
    declare_all(_thread, "_thread", "interrupt_main", Nature.EFFECT)
    declare_all(_signal, "signal", "alarm", spare=lambda *_: 0)
    declare_all(_signal, "signal", "setitimer getitimer", spare=lambda *_: (0.0, 0.0))
    declare_all(_signal, "signal", "pause sigwait", spare=no_answer)
    details = as_struct(getattr(_signal, "struct_siginfo", None))
    declare_all(_signal, "signal", "sigwaitinfo sigtimedwait", spare=no_answer, **details)
    declare_all(_signal, "signal", "pthread_sigmask sigpending", **as_set())
    gate.callbacks[IN_READING] = run_handler
    gate.callbacks[PLACED] = lambda data: run_handler(data[0])
    patcher = Patcher()
    gate.patcher.on_undo(partial(_restore_handlers, patcher))
    after_library("signal", partial(_hide_handlers, patcher))
    has_default = _signal.getsignal(_signal.SIGINT) is _signal.default_int_handler
    if noted("handles Ctrl-C", lambda: has_default) and _is_main():
        swap_handler(_signal.SIGINT, _Handler(_signal.default_int_handler))


class _Handler(SteppingHandler):
    def __init__(self, games: Call) -> None:
        self.games = games
        self._is_deciding = False

    def handle(self, number: int, frame: FrameType | None) -> bool:
        if self._is_deciding:  # as in a plain run, those that come before the handler starts count as one
            return False
        self._is_deciding = True
        try:
            if not (run := self._decide(number, frame)):
                return self._wait(number, frame)
            _end_wait(number)
        finally:
            self._is_deciding = False
        run()
        return False

    def _decide(self, number: int, frame: FrameType | None) -> Call | None:
        """What to do now, or None if it has to wait."""
        tape, lane = gate.tape, gate.lanes.get(get_ident())
        unrecorded = partial(self.games, number, frame)
        if not tape or not lane:
            return unrecorded
        if tape.is_replay:
            return partial(_end_replay_by, number)
        if lane.is_calling and not lane.is_aside and get_ident() not in in_agent:
            return partial(gate.call_back, IN_READING, number, self.games, number, _games_frame())
        if frame and is_games_turn(frame):
            place = signals.place_of(frame)
            return partial(gate.call_back, PLACED, [number, place], self.games, number, frame)
        if frame and (library := _library_being_imported(lane, frame)):
            tape.give_up(f"a signal came during the import of {library}, where a replay could not place it")
            return unrecorded
        if _is_overdue(number):
            return _give_up_waiting(tape, number, frame) or unrecorded
        return None

    def _wait(self, number: int, frame: FrameType | None) -> bool:
        if not (wait := _waiting.get(number)):
            wait = _waiting[number] = _Wait()
            gate.lanes[get_ident()].before_call = _run_waiting
            spawn(partial(_send_while_waiting, number, wait))
        wait.is_stepping = signals.wakeup_number < 0 and can_step()
        if not wait.limit and _is_in_finalizer(frame):
            wait.limit = _IN_FINALIZER
        elif not (wait.limit or wait.is_stepping):
            wait.limit = _WITHOUT_STEPS
        return wait.is_stepping


def is_games_turn(frame: FrameType) -> bool:
    """The frame runs what a replay runs too, between the same two readings."""
    return get_ident() not in in_agent and not is_agent_frame(frame) and bool(gate.lane_behind(frame))


def _is_in_finalizer(frame: FrameType | None) -> bool:
    """Not in the collector itself, for which a signal waits in a plain run too."""
    if not (frame and gate.lanes[get_ident()].takes_spares and (games := _games_frame())):
        return False
    return games is frame or games.f_code.co_name == "__del__"


def _library_being_imported(lane: Lane, frame: FrameType) -> str:
    if lane.is_aside or get_ident() in in_agent or is_agent_frame(frame):
        return ""
    caller = gate.callers.behind(frame)
    return caller if isinstance(caller, str) else ""


def _is_overdue(number: int) -> bool:
    if (wait := _waiting.get(number)) and wait.was_sent_again:
        wait.was_sent_again = False
        wait.naps += 1
    return bool(wait and wait.naps >= _NAPS)


def _give_up_waiting(tape: Tape, number: int, frame: FrameType | None) -> Call | None:
    _end_wait(number)
    tape.give_up(
        "a signal came in a stop, a finalizer or a call that blocks, where a replay could not place it"
    )
    if frame and is_agent_frame(frame):  # the collector's callback, say, would swallow an error
        return partial(spawn, partial(_send_soon, number))
    return None


def _send_soon(number: int) -> None:
    sleep(_NAP_SECONDS)
    send_again([number])


def _send_while_waiting(number: int, wait: _Wait) -> None:
    """The main thread may have gone into a call that blocks, which only a real signal ends."""
    while not wait.is_over.acquire(True, _NAP_SECONDS) and _waiting.get(number) is wait:
        if type(_signal.getsignal(number)) is not _Handler:  # a stop holds it, or the recording has ended
            _waiting.pop(number, None)
            if wait.is_stepping:
                break
        if wait.limit:
            explain(f"{wait.limit}; `--no-record` spares that")
        wait.was_sent_again = True
        send_again([number])
    wait.has_left.release()


def _end_wait(number: int) -> None:
    """Python misses a signal that comes just as a sleep begins. A thread left to wake would invite that."""
    if wait := _waiting.pop(number, None):
        wait.is_over.release()
        wait.has_left.acquire(True, _NAP_SECONDS * _NAPS)  # in a forked child it has gone


def _run_waiting() -> None:
    """Before a reading. Those that step have been run by the start of this function."""
    for number, wait in list(_waiting.items()):
        handler = _signal.getsignal(number)
        if not wait.is_stepping and _waiting.get(number) is wait and type(handler) is _Handler:
            handler.handle(number, None)


def run_handler(number: int) -> None:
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

    def set_wakeup(plain: Call, number: int, /, **kwargs: Any) -> Any:
        before = plain(number, **kwargs)
        if gate.is_replay:  # what it got is in the recording, and the search for a place would flood it
            plain(-1)
            before = signals.wakeup_number
        signals.wakeup_number = index(number)
        return before

    gate.patcher.wrap(signal, "set_wakeup_fd", set_wakeup)
    patcher.wrap(signal, "signal", set_handler)
    patcher.wrap(signal, "getsignal", lambda plain, /, signalnum: _games(plain(signalnum)))


def _games(handler: object) -> object:
    if isinstance(handler, SearchingHandler):  # a replay's own, which the recorded game did not see
        return sys.modules["signal"].SIG_DFL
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
