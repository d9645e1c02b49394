"""For watches on whole classes: the objects, and what they hold that can change in place."""

from typing import Any

from ...inspection.attributes import address_of, native_of
from ...inspection.previews import container_kind
from .contents import Contents, signs_of_attribute
from .needs import Crowd, Need
from .snapshots import changes_unseen, fields_of
from .statements import PASSED, Sign
from .write_hooks import Target, can_hook

Owner = tuple[int, int]  # a watch's number, and an object's address


class _Value(Contents):
    def __init__(self, value: Any) -> None:
        super().__init__()
        if can_hook(value) and not (container_kind(value) or native_of(value)):  # it compares by value
            fields = fields_of(value)
            self._add({sign for name in fields for sign in signs_of_attribute(name)}, value)
            for item in fields.values():
                if changes_unseen(item, 1):
                    self.add_contents(item, 1)
        else:
            self.add_contents(value, 0)


class Belongings:
    """The lock of `EveryWrites` guards it."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._objects, self._values = Crowd(), Crowd()
        self.needs = [Need(takes_lines=True, crowd=each) for each in (self._objects, self._values)]
        self.has_grown = False  # by a sign or a class, which takes a `cover`
        self._owners: dict[int, set[Owner]] = {}
        self._parts: dict[Owner, list[int]] = {}
        self._covered: set[tuple[frozenset[Sign], int]] = set()

    def owners_of(self, address: int) -> list[Owner]:
        return list(self._owners.get(address, ()))

    def is_value(self, address: int) -> bool:
        return address in self._values.kinds

    def add_object(self, owner: Owner, target: object) -> None:
        """A library that is handed it may write to its `__dict__`."""
        self._add(self.needs[0], frozenset([PASSED]), Target(type(target), owner[1], None), owner)

    def set_value(self, owner: Owner, value: object) -> bool:
        """Whether checks can hear of all its changes."""
        for address in self._parts.pop(owner, ()):
            self._remove(self._values, address, owner)
        if not changes_unseen(value, 1):
            return True
        contents = _Value(value)
        self._parts[owner] = [target.address for _, target in contents.checked]
        for signs, target in contents.checked:
            self._add(self.needs[1], signs, target, owner)
        return contents.are_known and not contents.announced

    def remove(self, owner: Owner) -> None:
        self.set_value(owner, None)
        self._remove(self._objects, owner[1], owner)

    def _add(self, need: Need, signs: frozenset[Sign], target: Target, owner: Owner) -> None:
        assert need.crowd
        need.crowd.add(target)
        self._owners.setdefault(target.address, set()).add(owner)
        if (key := (signs, address_of(target.kind))) not in self._covered:
            self._covered.add(key)
            self.has_grown = True
            need.kinds = need.kinds | {it: need.kinds.get(it, {}) | {key[1]: target.kind} for it in signs}

    def _remove(self, crowd: Crowd, address: int, owner: Owner) -> None:
        owners = self._owners.get(address, set())
        owners.discard(owner)
        if not owners:
            self._owners.pop(address, None)
            crowd.remove(address)
