"""Whether an address can be read. A pointer of the game's may outlive what it pointed to."""

import ctypes
import mmap
import sys
from functools import cache
from typing import Any

_WITHOUT_WAITING = 1  # MS_ASYNC


def is_mapped(address: int, size: int) -> bool:
    if sys.platform == "win32":
        return not _probe()(ctypes.c_void_p(address), ctypes.c_size_t(size))
    start = address - address % mmap.PAGESIZE
    length = ctypes.c_size_t(address + size - start)
    return bool(start) and not _probe()(ctypes.c_void_p(start), length, _WITHOUT_WAITING)


@cache
def _probe() -> Any:
    if sys.platform == "win32":
        return ctypes.WinDLL("kernel32").IsBadReadPtr
    return ctypes.CDLL(None).msync
