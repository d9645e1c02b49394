"""A fork that Python does not hear of, on Linux."""

import ctypes
from functools import cache
from typing import Any

from .objects import c_api
from .supervision import board, show_board_to, trusted

_PR_SET_CHILD_SUBREAPER = 36


@cache
def _fork() -> Any:
    return c_api("fork", ctypes.c_int)


def silent_fork() -> int:
    """As C's, so -1 if it fails. No `register_at_fork` hook runs, so the process must have one thread."""
    with trusted():
        pid = int(_fork()())
    if not pid and board.supervisor:
        show_board_to(board.supervisor)
    return pid


def adopt_orphans() -> None:
    """A descendant whose parent ends becomes this process's child."""
    c_api("prctl", ctypes.c_int, ctypes.c_int, *[ctypes.c_ulong] * 4)(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
