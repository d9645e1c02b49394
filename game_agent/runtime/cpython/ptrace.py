"""Follows the system calls of another process's threads, on Linux. Until set free, they die with this one."""

import ctypes
import struct
from functools import cache
from typing import Any, NamedTuple

from .objects import c_api

_DETACH, _TO_NEXT_CALL, _SET_OPTIONS, _DESCRIBE_EVENT = 17, 24, 0x4200, 0x4201
_SEIZE, _INTERRUPT, _LISTEN, _DESCRIBE_CALL = 0x4206, 0x4207, 0x4208, 0x420E
_MARKS_CALLS, _WITH_FORKS, _WITH_THREADS, _KILLS_AT_EXIT = 1, 2 | 4, 8, 1 << 20
_OPTIONS = _MARKS_CALLS | _WITH_THREADS | _KILLS_AT_EXIT
_CALL = struct.Struct("B3xI16xQ6Q")
_ENTERS = 1


class Entering(NamedTuple):
    mark: int  # of the processor
    number: int
    arguments: list[int]


@cache
def _function() -> Any:
    return c_api("ptrace", ctypes.c_long, *[ctypes.c_long] * 4)


def _ptrace(request: int, thread: int, address: int = 0, data: int = 0) -> bool:
    """False if the system forbids it, or the thread has been killed."""
    return bool(_function()(request, thread, address, data) >= 0)


def seize(thread: int) -> bool:
    """It stops, and so will each thread and process that it starts."""
    _ptrace(_SEIZE, thread, 0, _OPTIONS | _WITH_FORKS)  # which also fails for one that is ours already
    return interrupt(thread)


def interrupt(thread: int) -> bool:
    return _ptrace(_INTERRUPT, thread)


def follow_forks(thread: int, *, is_on: bool) -> None:
    _ptrace(_SET_OPTIONS, thread, 0, _OPTIONS | _WITH_FORKS * is_on)


def call_entered(thread: int) -> Entering | None:
    """None as a call returns, or if the thread has been killed. Raises OSError."""
    found = ctypes.create_string_buffer(_CALL.size)
    if not _ptrace(_DESCRIBE_CALL, thread, _CALL.size, ctypes.addressof(found)):
        if _ptrace(_DESCRIBE_EVENT, thread, 0, ctypes.addressof(found)):  # so it is alive
            raise OSError("that needs Linux 5.3 or later")
        return None
    stage, mark, number, *arguments = _CALL.unpack(found.raw)
    return Entering(mark, number, arguments) if stage == _ENTERS else None


def resume(thread: int, signal: int = 0) -> None:
    _ptrace(_TO_NEXT_CALL, thread, 0, signal)


def leave_suspended(thread: int) -> None:
    """Until SIGCONT."""
    _ptrace(_LISTEN, thread)


def set_free(thread: int, signal: int = 0) -> None:
    _ptrace(_DETACH, thread, 0, signal)
