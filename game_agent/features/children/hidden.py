"""Tells of a Python that some other program starts for the game, such as a shell script or `make`."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress

from .commands import is_python

_LOOK_SECONDS = 0.25
_MOST_PROGRAMS = 32
_MOST_DEPTH = 8


class HiddenPythons:
    """Only Linux lists a process's children."""

    def __init__(self, found: Callable[[str], None]) -> None:
        """`found` gets the name of the program that the game has started."""
        self._found = found
        self._programs: dict[int, str] = {}  # by pid
        self._waited = 0.0

    def watch(self, pid: int, name: str) -> None:
        if len(self._programs) < _MOST_PROGRAMS:
            self._programs[pid] = name

    def poll(self, elapsed: float) -> None:
        self._waited += elapsed
        if self._waited < _LOOK_SECONDS:
            return
        self._waited = 0.0
        for pid, name in list(self._programs.items()):
            if not _program_of(pid):
                del self._programs[pid]
            elif any(map(_is_left_out, _family_of(pid, _MOST_DEPTH))):
                del self._programs[pid]
                self._found(name)


def _program_of(pid: int) -> str:
    """Empty once it has ended."""
    try:
        return os.readlink(f"/proc/{pid}/exe")
    except OSError:
        return ""


def _is_left_out(pid: int) -> bool:
    return is_python(_program_of(pid)) and bool(words := command_of(pid)) and b"+debugger" not in words


def command_of(pid: int) -> bytes:
    """Empty while it starts a program, and once it has ended."""
    with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb") as words:
        return words.read()
    return b""


def _family_of(pid: int, depth: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task") if depth else ():
            for child in children_of(pid, thread):
                yield from _family_of(child, depth - 1)


def children_of(pid: int, thread: object) -> list[int]:
    with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb") as children:
        return list(map(int, children.read().split()))
    return []
