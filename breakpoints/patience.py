"""On Windows a virus scanner or an editor keeps others out of a file for a moment, above all after a save."""

import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic, sleep
from typing import TypeVar

_SECONDS = 2.0
_RETRY_SECONDS = 0.01
_Result = TypeVar("_Result")


def patiently(use_file: Callable[[], _Result]) -> _Result:
    """`open` gives the same error for that as for a file that is not ours, so both are tried again."""
    deadline = monotonic() + _SECONDS
    while sys.platform == "win32" and monotonic() < deadline:
        with suppress(PermissionError):
            return use_file()
        sleep(_RETRY_SECONDS)
    return use_file()
