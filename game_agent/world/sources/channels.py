"""A channel is a descriptor that is no file or folder: a socket, a pipe, a terminal or a device.

In a replay a dummy of the same kind stands in for each. It leads nowhere, and no data passes through it. It
gets the recorded number if that is free, since the game may show or keep it.
"""

import os
import stat
import sys
from os import close, dup2, fstat, pipe  # as they are before any source is declared
from os.path import samestat

from ...runtime.cpython.libraries import is_same_object

_NULL = os.stat(os.devnull)
_STORED = (stat.S_IFREG, stat.S_IFDIR)
OUTPUTS = (1, 2)  # a replay prints as the game did


def is_channel(number: int) -> bool:
    """Standard input is one whatever it comes from. The null device is none: it is the same everywhere."""
    try:
        status = fstat(number)
    except (OSError, OverflowError):
        return False
    kind = stat.S_IFMT(status.st_mode)
    return number == 0 or not (kind in _STORED or (kind == stat.S_IFCHR and samestat(status, _NULL)))


def leads_out(number: int) -> bool:
    """Whether writing to it is an effect. To print is none, also through a copy of the descriptor."""
    if number in OUTPUTS or not is_channel(number):
        return False
    if sys.platform == "win32":  # where all pipes have the same status
        return number == 0 or not any(is_same_object(number, each) for each in OUTPUTS)
    status = fstat(number)
    return number == 0 or not any(_is_open(each) and samestat(status, fstat(each)) for each in OUTPUTS)


def renumber(number: int, recorded: int) -> int:
    if number == recorded or sys.platform == "win32" or _is_open(recorded):
        return number
    try:
        dup2(number, recorded, inheritable=False)
    except OSError:  # this process may have fewer files open
        return number
    close(number)
    return recorded


def renumber_pair(numbers: tuple[int, int], recorded: tuple[int, int]) -> tuple[int, int]:
    second = renumber(numbers[1], recorded[1])  # the first may want the number that this one has
    return renumber(numbers[0], recorded[0]), second


def dummy_pipe(recorded: tuple[int, int]) -> tuple[int, int]:
    return renumber_pair(pipe(), recorded)


def dummy(recorded: int) -> int:
    reading, writing = pipe()
    close(writing)
    return renumber(reading, recorded)


def number_of(file: object) -> int:
    """Of what `select` takes. -1 if it is closed, or no file at all."""
    try:
        return int(file if isinstance(file, int) else file.fileno())  # type: ignore[attr-defined]
    except (AttributeError, TypeError, ValueError, OSError):
        return -1


def _is_open(number: int) -> bool:
    try:
        os.get_inheritable(number)
    except OSError:
        return False
    return True
