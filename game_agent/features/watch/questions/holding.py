"""Knowing objects and calls again later, without putting off their end."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, TypeVar
from weakref import ref

from ....inspection.attributes import address_of
from ....runtime.generic import Generic
from ....tracing.arrays import is_array
from ..paths import takes_weak_references

_Note = TypeVar("_Note")


class Held(Generic[_Note]):
    """A note for each. What takes no weak reference is kept until `sweep` finds that nothing else does."""

    def __init__(self) -> None:
        self._weak: dict[int, Callable[[], Any]] = {}
        self._notes: dict[int, _Note] = {}

    def add(self, value: object, note: _Note) -> Callable[[], Any]:
        """Returns what gives the value, or None once it is gone."""
        address = address_of(value)
        self._notes[address] = note
        if takes_weak_references(value) and not is_array(value):
            weak = self._weak[address] = ref(value, lambda _: self._forget(address))
            return weak
        box = _kept.setdefault(address, [value])
        self._weak[address] = lambda: box[0]
        return self._weak[address]

    def note_of(self, value: object) -> _Note | None:
        address = address_of(value)
        return self._notes[address] if address in self._weak and self._weak[address]() is value else None

    def _forget(self, address: int) -> None:
        self._weak.pop(address, None)
        self._notes.pop(address, None)


_kept: dict[int, list[Any]] = {}  # one reference for all who hold it, so that it can be counted
_REFERENCES_IF_ONLY_OURS = 2


def sweep() -> None:
    for address in [it for it, box in _kept.items() if sys.getrefcount(box[0]) <= _REFERENCES_IF_ONLY_OURS]:
        _kept.pop(address)[0] = None


def let_go(frame: FrameType) -> None:
    """As its call ends, or its variables would outlive it."""
    if box := _kept.pop(address_of(frame), None):
        box[0] = None
