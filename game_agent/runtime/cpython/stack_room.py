"""Lending one thread more stack, so that the agent works where the game is about to overflow.

`sys.setrecursionlimit` cannot serve: it holds for all threads, and calling it takes stack too.
"""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import compress, repeat
from operator import add, attrgetter, not_
from typing import Any

from .objects import c_api

_FRAMES = 100
_thread_state = c_api("PyThreadState_Get", ctypes.c_void_p)


def _find_counter() -> int:
    """In a PyThreadState, the count of calls that are left stands just before the limit."""
    numbers, limit = (ctypes.c_int * 24).from_address(_thread_state()), sys.getrecursionlimit()
    places = (at for at in range(23) if 0 < numbers[at] < numbers[at + 1] == limit)
    return next(places, 0) * ctypes.sizeof(ctypes.c_int)


class _Thread(threading.local):
    offset = _find_counter()

    def __init__(self) -> None:
        self.left = (
            ctypes.c_int.from_address(_thread_state() + self.offset) if self.offset else ctypes.c_int()
        )


_this_thread = _Thread()


def set_depth(depth: int) -> None:
    """The calling frame counts as that deep from now on, so ours below the game's cost it no stack."""
    _this_thread.left.value = sys.getrecursionlimit() - depth - 1


@contextmanager
def more_room(frames: int) -> Iterator[None]:
    left = _this_thread.left
    left.value += frames
    try:
        yield
    finally:
        left.value -= frames


def with_room(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that the game's frames call. The wrapper is one more frame between the two."""

    def call(*arguments: object) -> Any:
        # Nothing may call or compare until there is room, and on 3.11 `_this_thread.left` would compare.
        try:
            left = _this_thread.__dict__["left"]
        except (RecursionError, KeyError):  # this thread's first call, and no room to find its counter
            return None
        left.value += _FRAMES
        try:
            return function(*arguments)
        finally:
            left.value -= _FRAMES

    return call


def with_room_from_c(function: Callable[..., Any]) -> Any:
    """As `with_room`, and it also works in the very last frame: from 3.12, C calls do not count."""

    def call(*arguments: object) -> Any:
        try:
            return function(*arguments)
        finally:
            _this_thread.left.value -= _FRAMES

    # Each look-up of `__call__` takes one item of `calls`, and that makes the room.
    counters = map(attrgetter("left"), repeat(_this_thread))
    more = map(add, map(attrgetter("left.value"), repeat(_this_thread)), repeat(_FRAMES))
    calls = compress(repeat(call), map(not_, map(setattr, counters, repeat("value"), more)))
    return type("Callback", (), {"__call__": property(partial(next, calls))})()
