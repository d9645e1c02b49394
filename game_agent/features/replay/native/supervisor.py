"""The process that Linux asks before a replay, or a fork of it, makes a system call that can have an effect.

It is a fork from before the game's first line, and ends with the last process that it supervises.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import errno
import os
import select
import struct
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

from ....runtime.cpython.confinement import filter_calls
from ....runtime.cpython.forking import silent_fork
from ....runtime.cpython.supervision import (
    BOARD_ADDRESS,
    REFUSAL_BYTES,
    Board,
    board,
    show_board_to,
)
from ....runtime.threads import InAgent
from ..ending import exit_now
from .calls import FOREIGN, HANDING_OVER, Processor, SystemCall, calls_of, filter_for
from .effects import DESKTOP, FILES, REFUSABLE, SERVICES

if sys.platform == "linux":
    from fcntl import ioctl

    from .overseeing import board_in, open_memory, part_from_game, processor_to_oversee, yet_to_allow
    from .targets import BAD_ARGUMENT, Caller, Effect, Targets, is_thread_of

assert sys.platform == "linux"

_RECEIVE, _ANSWER, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_REQUEST, _REPLY = struct.Struct("QI4xiI8x6Q"), struct.Struct("Q8xiI")
_GO_ON = _WAKE_IN_PLACE = 1


def start_supervisor(folders: Sequence[str]) -> None:
    """After Landlock, which is what keeps files safe. Where the system cannot, the board names none."""
    if not (processor := processor_to_oversee()):
        return
    own, other = _socket.socketpair()
    with InAgent(), closing(own):
        with closing(other):
            if not (pid := silent_fork()):
                try:
                    _supervise(other, processor, folders)
                finally:
                    exit_now(0)
        if pid > 0 and not _hand_over(own, pid, processor):
            board.supervisor = 0
            own.close()
            os.waitpid(pid, 0)


def _hand_over(line: _socket.socket, supervisor: int, processor: Processor) -> bool:
    show_board_to(supervisor)
    line.send(b"?")
    if not line.recv(1) or (listener := filter_calls(processor.seccomp, filter_for(processor))) < 0:
        return False
    line.sendmsg([b"!"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", listener))], HANDING_OVER)
    os.close(listener)  # so that a call fails, and does not hang, if the supervisor is killed
    return True


def _supervise(line: _socket.socket, processor: Processor, folders: Sequence[str]) -> None:
    part_from_game(line)
    line.recv(1)
    _check_access(os.getppid())
    filter_calls(processor.seccomp, b"")  # it fails, but a sandbox that kills for the call kills only us
    line.send(b".")
    for _, _, data in line.recvmsg(1, _socket.CMSG_SPACE(4))[1]:
        Supervisor(struct.unpack("i", data)[0], processor, folders).serve()


def _check_access(pid: int) -> None:
    """Raises OSError."""
    memory = open_memory(pid)
    os.pwrite(memory, os.pread(memory, 1, BOARD_ADDRESS), BOARD_ADDRESS)
    os.close(memory)


class Supervisor:
    def __init__(self, listener: int, processor: Processor, folders: Sequence[str]) -> None:
        self._listener, self._mark = listener, processor.mark
        self._calls, self._targets = calls_of(processor), Targets(folders)

    def serve(self) -> None:
        with suppress(OSError):  # before Linux 6.6
            ioctl(self._listener, _SET_FLAGS, _WAKE_IN_PLACE)
        waiting = select.poll()
        waiting.register(self._listener, select.POLLIN)
        while not waiting.poll()[0][1] & select.POLLHUP:
            with suppress(FileNotFoundError, InterruptedError):  # the caller has been killed
                ioctl(self._listener, _RECEIVE, request := bytearray(_REQUEST.size))
                number, thread, call, mark, *arguments = _REQUEST.unpack(request)
                error = self._answer(thread, self._calls[call] if mark == self._mark else FOREIGN, arguments)
                ioctl(self._listener, _ANSWER, _REPLY.pack(number, -error, 0 if error else _GO_ON))

    def _answer(self, thread: int, call: SystemCall, arguments: list[int]) -> int:
        """The call's error, or 0 to let it happen."""
        try:
            memory = open_memory(thread)
        except (PermissionError, ProcessLookupError, FileNotFoundError):  # of a program that was allowed
            return 0
        try:
            shown = board_in(memory)
            if not (shown and is_thread_of(shown.pid, thread)) or thread in shown.trusted:
                return 0
            caller = Caller(thread, shown.pid, memory, arguments)
            if not (effect := self._targets.effect_of(call, caller)) or _is_allowed(effect, shown):
                return 0
            if shown.has_culprits or effect.kind != SERVICES:
                _tell(caller, shown, effect)
            return errno.EACCES
        except BAD_ARGUMENT:
            return errno.EFAULT
        finally:
            os.close(memory)


def _is_allowed(effect: Effect, shown: Any) -> bool:
    if effect.kind == DESKTOP and (shown.has_engine or not shown.has_culprits):
        return True
    return effect.kind != FILES and shown.has_culprits and not yet_to_allow(shown, effect.kind)


def _tell(caller: Caller, shown: Any, effect: Effect) -> None:
    """Before the call returns, so that Python runs the signal's handler right after it."""
    if not shown.refusals[place := REFUSABLE.index(effect.kind)].value:
        text = os.fsencode(f"{caller.thread} {effect.detail}")[: REFUSAL_BYTES - 1] + b"\0"
        start = BOARD_ADDRESS + Board.refusals.offset + place * REFUSAL_BYTES
        os.pwrite(caller.memory, text[1:], start + 1)  # the replay may look meanwhile
        os.pwrite(caller.memory, text[:1], start)
    os.pwrite(caller.memory, b"\1", BOARD_ADDRESS + Board.has_refusals.offset)
    os.kill(caller.pid, _signal.SIGURG)
