"""Whether an address can be read. A pointer of the game's may outlive what it pointed to."""

import ctypes
import mmap
import sys
from functools import cache
from typing import Any


def is_readable(address: int, size: int) -> bool:
    """To be mapped is not enough: `malloc` and thread stacks reserve pages that nobody may read."""
    if sys.platform == "win32":
        return not _system().IsBadReadPtr(ctypes.c_void_p(address), ctypes.c_size_t(size))
    libc, ends, byte, one = _system(), (ctypes.c_int * 2)(), (ctypes.c_char * 1)(), ctypes.c_size_t(1)
    if not address or libc.pipe(ends):
        return False
    try:  # the kernel answers with an error where we would crash
        return all(
            libc.write(ends[1], ctypes.c_void_p(page), one) == 1 and libc.read(ends[0], byte, one) == 1
            for page in range(address - address % mmap.PAGESIZE, address + size, mmap.PAGESIZE)
        )
    finally:
        for end in ends:
            libc.close(end)


@cache
def _system() -> Any:
    if sys.platform == "win32":
        return ctypes.WinDLL("kernel32")
    return ctypes.PyDLL(None)  # it keeps the GIL, so no thread of the game's frees that memory meanwhile
