"""Pipes that can be read without waiting. The usual ones of Windows cannot, and no loop can watch them."""

import asyncio
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

if sys.platform == "win32":
    import _winapi
    import msvcrt
    from asyncio.windows_utils import pipe

assert sys.platform == "win32"


def new_pipe(size: int) -> tuple[int, int]:
    """As `os.pipe`."""
    reading, writing = pipe(overlapped=(True, False), bufsize=size)
    flags = os.O_NOINHERIT
    return msvcrt.open_osfhandle(reading, flags), msvcrt.open_osfhandle(writing, flags)


def read(descriptor: int, size: int) -> bytes:
    """As `os.read` of a descriptor that does not block."""
    handle = msvcrt.get_osfhandle(descriptor)
    with suppress(BrokenPipeError):
        if not _winapi.PeekNamedPipe(handle)[0]:
            raise BlockingIOError
        return _wait_and_read(handle, size)
    return b""


def add_reader(file: IO[bytes], callback: Callable[[], object]) -> None:
    """As the running loop's. It lasts until the file is closed."""
    loop, own = asyncio.get_running_loop(), os.dup(file.fileno())
    has_read = threading.Semaphore(0)

    def on_readable() -> None:
        try:
            if not file.closed:
                callback()
        finally:
            has_read.release()

    def watch() -> None:
        with suppress(RuntimeError):  # the host has gone first
            while not file.closed:
                with suppress(BrokenPipeError):
                    _wait_and_read(msvcrt.get_osfhandle(own), 0)
                loop.call_soon_threadsafe(on_readable)
                has_read.acquire()
        os.close(own)

    threading.Thread(target=watch, daemon=True).start()


def _wait_and_read(handle: int, size: int) -> bytes:
    reading, _ = _winapi.ReadFile(handle, size, overlapped=True)
    reading.GetOverlappedResult(True)
    return reading.getbuffer() or b""
