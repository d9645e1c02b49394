"""The process that sees each system call of a retry on its way, and ends the retry before one with an effect.

A supervisor's filter would stay on the live game for good. An escort uses ptrace, which leaves no trace.
However the escort ends before the arrival, the kernel kills the game and its forks.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import os
import re
import sys
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from threading import get_native_id
from time import sleep
from typing import Any, NoReturn

from .....recording.outcome import Outcome, write_outcome
from ....runtime.cpython import ptrace
from ....runtime.cpython.forking import silent_fork
from ....runtime.cpython.supervision import board, show_board_to
from ....runtime.errors import describe_error
from ....runtime.threads import InAgent
from ....world.ticks import ticks
from ..ending import exit_now
from ..thread_states import states_of_threads
from .calls import FOREIGN, Processor, SystemCall, calls_of, is_reported
from .effects import DESKTOP, PROGRAMS, SERVICES, SOUND
from .refusals import cure_for, describe_attempt, refusals

if sys.platform == "linux":
    from .overseeing import board_in, open_memory, part_from_game, processor_to_oversee, yet_to_allow
    from .targets import BAD_ARGUMENT, Caller, Effect, Targets, is_thread_of

assert sys.platform == "linux"

_ANY_THREAD = 0x40000000  # for `waitpid`
_AT_A_CALL, _GROUP_STOP = _signal.SIGTRAP | 0x80, 128
_NAP_SECONDS, _MOST_NAPS = 0.01, 100
# A retry's engine has the real window, sound and gamepads, whose libraries do these.
_OF_ENGINES = re.compile(
    r"(shm|sem)get|execve .*/(dbus-launch|pulseaudio|nvidia-modprobe)|"
    r"\w+ /dev/(input/|hidraw|bus/usb/|fb\d|tty\d|shm/pulse-).*|"
    r"\w+ (.*/\.(config/)?pulse(-cookie|/.*)?|/tmp/pulse-.*|/run/user/\d+/(pulse(/.*)?|[\w-]+-shared-\w+))"
)


def start_escort(folder: str, writable: Sequence[str]) -> Callable[[], None]:
    """The result dismisses it. Where the system cannot, the board names none."""
    if processor := processor_to_oversee():
        game, (own, other) = os.getpid(), _socket.socketpair()
        with InAgent(), closing(own):
            with closing(other):
                if not (pid := silent_fork()):
                    try:
                        if not silent_fork():  # so that the game has no child
                            Escort(game, processor, folder, writable).accompany(other)
                    finally:
                        exit_now(0)
            if pid > 0:
                with suppress(ChildProcessError):
                    os.waitpid(pid, 0)
                _meet(own)
    return _dismiss


def _meet(line: _socket.socket) -> None:
    if escort := line.recv(16):
        show_board_to(int(escort))
        line.send(b"?")
        if line.recv(1):
            ticks.ended.add(_show_tick)
        else:
            show_board_to(0)
            refusals.is_ptrace_forbidden = True


def _show_tick() -> None:
    board.tick = ticks.count


def _dismiss() -> None:
    if board.supervisor:
        _await_other_threads()
        ticks.ended.remove(_show_tick)
        board.supervisor = 0
        show_board_to(0)  # the escort hears of this call, and leaves


def _await_other_threads() -> None:
    """One may have been given something to send on the way, and not have come to it yet."""
    with InAgent():
        for _ in range(_MOST_NAPS):
            if not any(it.is_busy for thread, it in states_of_threads().items() if thread != get_native_id()):
                return
            sleep(_NAP_SECONDS)


class Escort:
    def __init__(self, game: int, processor: Processor, folder: str, writable: Sequence[str]) -> None:
        self._game, self._folder, self._mark = game, folder, processor.mark
        self._calls, self._targets = calls_of(processor), Targets(writable)
        self._followed: set[int] = set()  # threads, also of the game's forks
        self._memory = -1  # the game's

    def accompany(self, line: _socket.socket) -> None:
        part_from_game(line)
        line.send(b"%d" % os.getpid())
        line.recv(1)
        self._memory = open_memory(self._game)
        if not self._seize_all():
            self._leave()
        line.send(b".")
        try:
            self._follow()
        except Exception as error:
            self._refuse(f"its native code cannot be followed ({describe_error(error)})")

    def _seize_all(self) -> bool:
        while rest := set(map(int, os.listdir(f"/proc/{self._game}/task"))) - self._followed:
            self._followed |= set(filter(ptrace.seize, rest))
            if any(is_thread_of(self._game, thread) for thread in rest - self._followed):
                return False
        return True

    def _follow(self) -> NoReturn:
        while True:
            thread, status = os.waitpid(-1, _ANY_THREAD)
            if os.WIFSTOPPED(status):
                self._followed.add(thread)
                self._on_stop(thread, os.WSTOPSIG(status), status >> 16)
                continue
            self._followed.discard(thread)
            if thread == self._game:
                exit_now(0)

    def _on_stop(self, thread: int, signal: int, event: int) -> None:
        if event == _GROUP_STOP and signal != _signal.SIGTRAP:
            ptrace.leave_suspended(thread)
        elif signal != _AT_A_CALL:
            ptrace.resume(thread, _to_deliver(signal, event))
        elif (entered := ptrace.call_entered(thread)) and (call := self._reported(entered)):
            self._on_call(thread, call, entered.arguments)
        else:
            ptrace.resume(thread)

    def _reported(self, entered: ptrace.Entering) -> SystemCall | None:
        call = self._calls.get(entered.number) if entered.mark == self._mark else FOREIGN
        return call if call and is_reported(call.name, entered.arguments) else None

    def _on_call(self, thread: int, call: SystemCall, arguments: list[int]) -> None:
        if not (shown := board_in(self._memory)):  # the game has died
            exit_now(0)
        if not shown.supervisor:
            ptrace.set_free(thread)
            self._leave()
        is_trusted, is_exec = thread in shown.trusted, call.name.startswith("exec")
        if call.effect == PROGRAMS and not is_exec:  # a fork is judged by what it does
            ptrace.follow_forks(thread, is_on=not is_trusted)
        elif shown.has_culprits and not is_trusted and (effect := self._effect_of(thread, call, arguments)):
            self._judge(effect, shown, thread)
        if is_exec and not is_thread_of(self._game, thread):
            self._followed.discard(thread)
            ptrace.set_free(thread)
        else:
            ptrace.resume(thread)

    def _effect_of(self, thread: int, call: SystemCall, arguments: list[int]) -> Effect | None:
        try:
            memory = open_memory(thread)
        except (ProcessLookupError, FileNotFoundError):  # it has been killed
            return None
        caller = Caller(thread, self._game if is_thread_of(self._game, thread) else thread, memory, arguments)
        try:
            if call.name == "execve":
                return Effect(PROGRAMS, f"execve {caller.text(0)}")
            return self._targets.effect_of(call, caller)
        except BAD_ARGUMENT:
            return None
        finally:
            os.close(memory)

    def _judge(self, effect: Effect, shown: Any, thread: int) -> None:
        may_be_engines = effect.kind in (DESKTOP, SOUND) or _OF_ENGINES.fullmatch(effect.detail)
        if effect.kind == SERVICES or (shown.has_engine and may_be_engines):
            return
        if names := yet_to_allow(shown, effect.kind):
            self._refuse(f"{describe_attempt(*effect, is_own=thread == self._game)}; {cure_for(*names)}")

    def _refuse(self, why: str) -> NoReturn:
        """A thread that is killed as it enters a call does not make it."""
        try:
            write_outcome(self._folder, Outcome(False, board_in(self._memory).tick, why))
        finally:
            exit_now(0)

    def _leave(self) -> NoReturn:
        """Only a thread that has stopped can be set free."""
        for thread in self._followed:
            ptrace.interrupt(thread)
        with suppress(ChildProcessError):  # none is left
            while True:
                thread, status = os.waitpid(-1, _ANY_THREAD)
                if os.WIFSTOPPED(status):
                    ptrace.set_free(thread, _to_deliver(os.WSTOPSIG(status), status >> 16))
        exit_now(0)


def _to_deliver(signal: int, event: int) -> int:
    """The signal that a stopped thread was about to get, or 0."""
    return 0 if event or signal == _AT_A_CALL else signal
