"""Digests of many plain values at once: long lists of numbers, arrays, and sets."""

import marshal
import sys
from collections.abc import Callable
from itertools import chain
from typing import Any
from zlib import crc32

from ....runtime.game_modules import GameModules
from .unfilled import unfilled

_NUMBERS = frozenset((type(None), bool, int, float))
_HASHED_BY_VALUE = frozenset((bool, int, str, bytes))
_WITHOUT_REFERENCES = 2  # the last form of `marshal` that does not depend on which items are one object
_WINDOWS_IN_A_CHECK = 4


def has_no_padding(array: Any) -> bool:
    """Of a numpy array: its bytes are its numbers, and nothing else."""
    return bool(array.dtype.kind in "biuf" and array.itemsize <= 8)


class Bulk:
    """Each check reads a window of a long container, and the next check the next one."""

    def __init__(self, game_modules: GameModules) -> None:
        self._game_modules = game_modules
        self.met_set: Callable[[list[Any], set[type]], object] | None = None  # one that has no digest
        self._turn = self._window = self._left = 0
        self._are_filled: bool | None = None  # numpy's arrays, once this check has asked

    def begin(self, turn: int, window: int) -> None:
        self._turn, self._window, self._left = turn, window, window * _WINDOWS_IN_A_CHECK
        self._are_filled = None

    def reader_of(self, kind: type) -> Callable[[Any], list[object]] | None:
        if kind is bytearray or (kind.__module__, kind.__name__) == ("array", "array"):
            return lambda items: [len(items), crc32(items[self._next_window(len(items))])]
        if kind.__module__ == "numpy" and (numpy := sys.modules.get("numpy")):
            if kind is numpy.ndarray:
                return self._of_numpy_array
            if issubclass(kind, (numpy.number, numpy.bool_)):
                return lambda number: [number.item()] if self._arrays_are_filled() else []
        return None

    def of_sequence(self, base: Any, items: object) -> int:
        window = base.__getitem__(items, self._next_window(base.__len__(items)))
        is_plain = _NUMBERS.issuperset(map(type, window))
        return crc32(marshal.dumps(window, _WITHOUT_REFERENCES)) if is_plain else 0

    def of_set(self, base: Any, items: object) -> int:
        """0 if a hash in it might come from an address."""
        if (length := base.__len__(items)) > min(self._window, self._left):
            return 0
        self._left -= length
        members = list(base.__iter__(items))
        kinds = set(map(type, members))
        if kinds == {tuple}:
            kinds = set(map(type, chain.from_iterable(members)))
        if kinds <= _HASHED_BY_VALUE:
            return sum(map(hash, members))
        if self.met_set and length > 1:
            self.met_set(members, kinds)
        return 0

    def _of_numpy_array(self, array: Any) -> list[object]:
        owner = array.base if type(array.base) is type(array) else array  # or it shows a window's pixels, say
        if not (self._arrays_are_filled() and owner.flags.owndata and has_no_padding(array)):
            return [array.size]
        return [array.size, crc32(array.flat[self._next_window(array.size)].tobytes())]

    def _arrays_are_filled(self) -> bool:
        if self._are_filled is None:
            self._are_filled = not unfilled.is_possible(self._game_modules)
        return self._are_filled

    def _next_window(self, length: int) -> slice:
        start = self._turn % (-(-length // self._window) or 1) * self._window
        size = min(self._window, length - start, self._left)
        self._left -= size
        return slice(start, start + size)
