"""Our open files and sockets, out of the way of a game that closes or assigns descriptors by number."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import FileIO
from os import listdir  # as it is before the gate stands in for it

from .patcher import Patcher

_LOWEST = 64
_ours: set[int] = set()
_patcher = Patcher()


@contextmanager
def high_numbers() -> Iterator[None]:
    """What is opened in this block leaves the low numbers to the game, as in a plain run."""
    with ExitStack() as plugs:
        with suppress(OSError):
            while plugs.enter_context(FileIO(os.devnull)).fileno() < _LOWEST:
                pass
        yield


def keep(*numbers: int) -> None:
    """To the game they are closed already. Otherwise its next file would get what we write."""
    if not _ours:
        _patcher.wrap(os, "close", _close)
        _patcher.wrap(os, "closerange", _close_range)
    _ours.update(numbers)


def release(*numbers: int) -> None:
    """Before we close them."""
    _ours.difference_update(numbers)
    if not _ours:
        _patcher.undo()


def all_open() -> list[int]:
    """In order, with the listing's own. Raises OSError, since only Linux lists them."""
    return sorted(map(int, listdir("/proc/self/fd")))


def of_game() -> list[int]:
    with suppress(OSError):
        return [number for number in all_open() if number not in _ours]
    return []


def open_file(path: str, mode: str, more_flags: int = 0, permissions: int = 0o666) -> FileIO:
    with high_numbers():
        file = FileIO(path, mode, opener=lambda name, flags: os.open(name, flags | more_flags, permissions))
    keep(file.fileno())
    return file


def close_file(file: FileIO) -> None:
    release(file.fileno())
    with suppress(OSError):
        file.close()


def _close(close: Callable[[int], None], fd: int, *, ours: set[int] = _ours) -> None:
    # `ours` is an argument because a `__del__` may call this after Python has cleared the module's globals.
    close(-1 if fd in ours else fd)


def _close_range(close_range: Callable[[int, int], None], low: int, high: int, /) -> None:
    for number in sorted(_ours):
        if low <= number < high:
            close_range(low, number)
            low = number + 1
    close_range(low, high)
