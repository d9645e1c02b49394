"""Objects that can be written past their class just now: through `__dict__`, by `object.__setattr__`, or
by a method that has announced a change.

One is compared after every line, until the statement is over and nothing else holds its `__dict__`.
"""

import sys
from collections.abc import Callable
from types import FrameType
from typing import NamedTuple
from weakref import ref

from ...inspection.attributes import address_of, instance_dict
from .needs import Need
from .paths import takes_weak_references
from .statements import RAW

_REFERENCES_IF_ONLY_ITS_OBJECT = 2


class _Exposure(NamedTuple):
    target: Callable[[], object]
    statements: dict[int, int]  # that are under way: by their frame, the offset at which each was met


class Exposures:
    """The watches' lock guards it."""

    def __init__(self) -> None:
        self.need = Need.of_any_object(RAW)
        self.by_address: dict[int, _Exposure] = {}

    def objects(self) -> list[object]:
        return [it for each in list(self.by_address.values()) if (it := each.target()) is not None]

    def add(self, target: object, frame: FrameType | None) -> None:
        known = self.by_address.get(address_of(target))
        if not known or known.target() is not target:
            holder = ref(target) if takes_weak_references(target) else lambda: target
            known = self.by_address[address_of(target)] = _Exposure(holder, {})
        if frame:
            known.statements[address_of(frame)] = frame.f_lasti

    def add_address(self, address: int, frame: FrameType) -> None:
        """Until that call's statement is over. Any object stands in, since nothing is read from it."""
        known = self.by_address.setdefault(address, _Exposure(object, {}))
        known.statements[address_of(frame)] = frame.f_lasti

    def settle(self, frame: FrameType, stays: Callable[[int], bool], *, has_left: bool) -> bool:
        """That call has come to a statement's start, or has left. Whether any object is covered again."""
        count = len(self.by_address)
        for address, (holder, statements) in list(self.by_address.items()):
            if has_left or statements.get(address_of(frame)) != frame.f_lasti:
                statements.pop(address_of(frame), None)
            if (target := holder()) is None or not (statements or stays(address) or shares_its_dict(target)):
                del self.by_address[address]
        return len(self.by_address) < count


def shares_its_dict(target: object) -> bool:
    return sys.getrefcount(instance_dict(target)) > _REFERENCES_IF_ONLY_ITS_OBJECT
