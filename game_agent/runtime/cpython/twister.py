"""The state of a generator of `random`, which `getstate` takes microseconds to copy."""

import ctypes
from typing import Any

_WORDS = 624


def state_in_place(generator: Any) -> memoryview | None:
    """Its position and its words, for as long as it lives. None if this Python lays them out otherwise."""
    memory = (ctypes.c_uint32 * (1 + _WORDS)).from_address(id(generator) + object.__basicsize__)
    *words, position = generator.getstate()[1]
    return memoryview(memory).cast("B") if memory[:] == [position, *words] else None
