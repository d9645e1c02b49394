"""Has Linux hold native code back: Landlock refuses changes to files, and seccomp reports other calls."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterable
from contextlib import suppress

_CREATE, _ADD_RULE, _RESTRICT = 444, 445, 446  # the system calls, on every architecture
_ASKS_VERSION, _BENEATH, _NO_NEW_PRIVILEGES = 1, 1, 38
_CHANGES = 0x3FF2  # writing, removing, making anything, and moving between folders
_TRUNCATING = 1 << 14
_LEAST_VERSION = 2  # before it, no file could be moved between two folders that are allowed
_SET_FILTER = 1
_FILTER_FLAGS = 1 | 16 | 8 | 32  # for all threads or none; with a listener; no signal ends a call once heard
_FULL_SPEED = 4  # or the kernel would turn off some of the processor's speculation, as for a sandbox
_INSTRUCTION_BYTES = 8


def _call(*arguments: int | bytes | None) -> int:
    return int(
        ctypes.CDLL(None).syscall(*(ctypes.c_long(it) if isinstance(it, int) else it for it in arguments))
    )


def change_files_only_in(folders: Iterable[str]) -> bool:
    """For good, in this thread and in what it starts. False where the system cannot."""
    if sys.platform != "linux":
        return False
    if (version := _call(_CREATE, None, 0, _ASKS_VERSION)) < _LEAST_VERSION:
        return False
    rights = _CHANGES | (_TRUNCATING if version > _LEAST_VERSION else 0)
    if (rules := _call(_CREATE, struct.pack("=Q", rights), 8, 0)) < 0:
        return False
    try:
        for folder in folders:
            with suppress(OSError):  # there is none
                descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)
                _call(_ADD_RULE, rules, _BENEATH, struct.pack("=Qi", rights, descriptor), 0)
                os.close(descriptor)
        ctypes.CDLL(None).prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        return _call(_RESTRICT, rules, 0) == 0
    finally:
        os.close(rules)


def filter_calls(seccomp: int, program: bytes) -> int:
    """For good, in every thread. `seccomp` is that call's number. Returns the listener, or -1."""
    code = ctypes.create_string_buffer(program)
    described = struct.pack("HP", len(program) // _INSTRUCTION_BYTES, ctypes.addressof(code))
    return _call(seccomp, _SET_FILTER, _FILTER_FLAGS | _FULL_SPEED, described)
