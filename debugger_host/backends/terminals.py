"""Whether a standard stream is a terminal."""

import io
import os
import sys


def is_terminal(descriptor: int) -> bool:
    if sys.platform != "win32":
        return os.isatty(descriptor)
    try:  # there `isatty` says so of every device, such as NUL
        vars(io)["_WindowsConsoleIO"](descriptor, "w" if descriptor else "r", closefd=False)
    except (OSError, ValueError):
        return False
    return True
