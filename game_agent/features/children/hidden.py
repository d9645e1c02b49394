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
    with suppress(OSError), open(f"/proc/{pid}/cmdline", "rb") as file:
        # A process has no words while it starts a program, or ends.
        return is_python(_program_of(pid)) and bool(words := file.read()) and b"+debugger" not in words
    return False


def _family_of(pid: int, depth: int) -> Iterator[int]:
    yield pid
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task") if depth else ():
            with open(f"/proc/{pid}/task/{thread}/children", "rb") as children:
                for child in children.read().split():
                    yield from _family_of(int(child), depth - 1)
