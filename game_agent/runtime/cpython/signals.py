"""Changing a signal's handler in Python alone."""

import _signal  # type: ignore[import-not-found]
import ctypes
import sys

_ACTION_BYTES = 512  # more than any system's `struct sigaction`


def swap_handler(number: int, handler: object) -> None:
    """`signal.signal` also resets the system's side: `siginterrupt`, and what native code put on top."""
    if sys.platform == "win32":
        _signal.signal(number, handler)
    else:
        sigaction, action = ctypes.CDLL(None).sigaction, ctypes.create_string_buffer(_ACTION_BYTES)
        has_action = sigaction(number, None, action) == 0
        _signal.signal(number, handler)
        if has_action:
            sigaction(number, action, None)
