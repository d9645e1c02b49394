"""What a replay shares with its supervisor, the process that Linux asks before each call with an effect.

Native code may hold the GIL while it waits for that answer, so the supervisor cannot ask the replay. It reads
and writes the replay's memory instead. Each fork has its own board, at the same address.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from os import getpid
from threading import get_native_id
from typing import Any

from .objects import c_api

REFUSAL_BYTES, CULPRITS_BYTES = 256, 2048
_MOST_TRUSTED, _MOST_EFFECTS = 32, 9
_PR_SET_PTRACER = 0x59616D61


class Board(ctypes.Structure):
    _fields_ = (
        ("supervisor", ctypes.c_int),  # or a retry's escort; 0 if there is none
        ("pid", ctypes.c_int),  # any other process is a program that was allowed to start
        ("has_engine", ctypes.c_bool),  # whose hidden window needs the display
        ("trusted", ctypes.c_int * _MOST_TRUSTED),  # threads
        ("has_culprits", ctypes.c_bool),  # native code of the game's own choice that might have an effect
        ("culprits", ctypes.c_char * CULPRITS_BYTES),  # a line for each that the user has yet to allow
        ("writers", ctypes.c_char * CULPRITS_BYTES),  # the same for a change to a file
        ("tick", ctypes.c_int),  # for an escort
        ("has_refusals", ctypes.c_bool),
        ("refusals", ctypes.c_char * REFUSAL_BYTES * _MOST_EFFECTS),  # the first of each effect
    )


board: Any = Board()
BOARD_ADDRESS, BOARD_BYTES = ctypes.addressof(board), ctypes.sizeof(board)
_free_places = list(range(_MOST_TRUSTED))


def show_board_to(supervisor: int) -> None:
    """In each new process, since many systems let only an ancestor read its memory."""
    c_api("prctl", ctypes.c_int, ctypes.c_int, *[ctypes.c_ulong] * 4)(_PR_SET_PTRACER, supervisor, 0, 0, 0)
    board.supervisor, board.pid = supervisor, getpid()


@contextmanager
def trusted() -> Iterator[None]:
    """The supervisor lets this thread make any call. No code of the game's may run in the block."""
    if not (board.supervisor and _free_places):
        yield
        return
    board.trusted[place := _free_places.pop()] = get_native_id()
    try:
        yield
    finally:
        board.trusted[place] = 0
        _free_places.append(place)
