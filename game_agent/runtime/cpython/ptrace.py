"""Follows the system calls of another process's threads, on Linux. When this process ends, they are free."""

import ctypes
import struct
from functools import cache
from typing import Any, NamedTuple

from .objects import c_api

_DETACH, _TO_NEXT_CALL, _SET_OPTIONS = 17, 24, 0x4200
_SEIZE, _INTERRUPT, _LISTEN, _DESCRIBE_CALL = 0x4206, 0x4207, 0x4208, 0x420E
_WITH_THREADS, _WITH_FORKS = 1 | 8, 2 | 4  # the 1 marks the stops at calls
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
    return _ptrace(_SEIZE, thread, 0, _WITH_THREADS | _WITH_FORKS) and _ptrace(_INTERRUPT, thread)


def follow_forks(thread: int, *, is_on: bool) -> None:
    _ptrace(_SET_OPTIONS, thread, 0, _WITH_THREADS | _WITH_FORKS * is_on)


def call_entered(thread: int) -> Entering | None:
    """None as a call returns."""
    found = ctypes.create_string_buffer(_CALL.size)
    _ptrace(_DESCRIBE_CALL, thread, _CALL.size, ctypes.addressof(found))
    stage, mark, number, *arguments = _CALL.unpack(found.raw)
    return Entering(mark, number, arguments) if stage == _ENTERS else None


def resume(thread: int, signal: int = 0) -> None:
    _ptrace(_TO_NEXT_CALL, thread, 0, signal)


def leave_suspended(thread: int) -> None:
    """Until SIGCONT."""
    _ptrace(_LISTEN, thread)


def set_free(thread: int) -> None:
    _ptrace(_DETACH, thread)
