"""Has Linux refuse every change to files, also those that native code asks for. It uses Landlock."""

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


def change_files_only_in(folders: Iterable[str]) -> bool:
    """For good, in this thread and in what it starts. False where the system cannot."""
    if sys.platform != "linux":
        return False
    libc = ctypes.CDLL(None)

    def call(*arguments: int | bytes | None) -> int:
        return int(libc.syscall(*(ctypes.c_long(it) if isinstance(it, int) else it for it in arguments)))

    if (version := call(_CREATE, None, 0, _ASKS_VERSION)) < _LEAST_VERSION:
        return False
    rights = _CHANGES | (_TRUNCATING if version > _LEAST_VERSION else 0)
    if (rules := call(_CREATE, struct.pack("=Q", rights), 8, 0)) < 0:
        return False
    try:
        for folder in folders:
            with suppress(OSError):  # there is none
                descriptor = os.open(folder, os.O_PATH | os.O_DIRECTORY)
                call(_ADD_RULE, rules, _BENEATH, struct.pack("=Qi", rights, descriptor), 0)
                os.close(descriptor)
        libc.prctl(_NO_NEW_PRIVILEGES, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        return call(_RESTRICT, rules, 0) == 0
    finally:
        os.close(rules)
