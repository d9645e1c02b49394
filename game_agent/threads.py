"""Telling the agent's work from the game's, thread by thread."""

import _thread
import ctypes
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import get_ident
from types import FrameType

own: set[int] = set()  # threads that the agent started
inside: set[int] = set()  # those, and game threads while they do the agent's work; no event counts in them

_start_thread = _thread.start_new_thread
_set_async_exception = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_ulong, ctypes.py_object)(
    ("PyThreadState_SetAsyncExc", ctypes.pythonapi)
)


class Interrupted(BaseException):
    """Ends game code that the agent is running. No `except Exception` catches it."""


class Inside:
    """Marks this thread as doing the agent's work."""

    def __enter__(self) -> None:
        self._outermost = get_ident() not in inside
        inside.add(get_ident())

    def __exit__(self, *error: object) -> None:
        if self._outermost:
            inside.discard(get_ident())


def spawn(work: Callable[[], object]) -> int:
    """Start a thread that `threading` does not list, and that never holds up the game's exit."""
    started = _thread.allocate_lock()
    started.acquire()

    def run() -> None:
        ident = get_ident()
        own.add(ident)
        inside.add(ident)
        started.release()
        try:
            with suppress(Interrupted):
                work()
        finally:
            own.discard(ident)
            inside.discard(ident)

    ident = _start_thread(run, ())
    started.acquire()
    return ident


def game_frames() -> dict[int, FrameType]:
    """The innermost frame of each of the game's threads."""
    frames = sys._current_frames()
    for ident in tuple(own):
        frames.pop(ident, None)
    # A frame of ours that held this result would be a cycle, and keep the game's values past their time.
    frame = frames.pop(get_ident(), None)
    while frame and str(frame.f_globals.get("__name__")).startswith(__package__):
        frame = frame.f_back
    return frames | {get_ident(): frame} if frame else frames


def stack_of(frame: FrameType | None) -> list[FrameType]:
    stack = []
    while frame:
        stack.append(frame)
        frame = frame.f_back
    return stack


def interrupt(ident: int) -> None:
    _set_async_exception(ident, Interrupted)
