"""Comparing the memory of lists, which is many times quicker than going through their items."""

import ctypes
import struct
from collections.abc import Callable
from operator import eq
from typing import Any

_HEAD = struct.Struct("PnP")  # a list's class, its length, and where its items are
_POINTER = struct.calcsize("P")
_HEAD_OFFSET = object.__basicsize__ - _POINTER


def same_memory_test(levels: list[list[list[Any]]]) -> Callable[[], bool]:
    """Whether each of these lists still has items at the same addresses. It keeps none of them alive.

    Each list has to be an item of one in the level before, and those of the first level have to be alive at
    each call. So a level's memory is read only once the one before has shown that it is still there.
    """
    spans: list[list[Any]] = []
    for lists in levels:
        heads = [_span(id(each) + _HEAD_OFFSET, _HEAD.size) for each in lists]
        items = [_span(at, length * _POINTER) for _, length, at in map(_HEAD.unpack, heads) if length]
        spans += heads, items
    join = b"".join
    seen = list(map(join, spans))
    return lambda: all(map(eq, map(join, spans), seen))  # all in C, so no thread frees a list meanwhile


def _span(address: int, size: int) -> Any:
    return (ctypes.c_char * size).from_address(address)
