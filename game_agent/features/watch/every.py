"""A watch on one attribute of every object of a class. It holds nothing of an object between its writes."""

import gc
import sys
from collections.abc import Iterable
from threading import get_ident
from types import FrameType
from typing import Any, NamedTuple

from ....protocol.errors import LocalError
from ....protocol.messages.live import Watch
from ...inspection.attributes import (
    MISSING,
    address_of,
    class_attribute,
    instance_dict,
    is_a,
)
from ...runtime.cpython.frame_locals import read_locals
from ...runtime.hidden_methods import attribute_before_hiding
from .paths import Path
from .reading import is_stored, read_attribute
from .snapshots import is_atom, snapshot
from .watched import Condition, Old, keep_old, text_of
from .write_hooks import is_written_in_python

_qualified_name = vars(type)["__qualname__"].__get__


class Before(NamedTuple):
    """A value just before a write."""

    snapshot: object
    text: str  # empty for an atom, whose text can wait
    old: Old | None  # None if this is the object's first assignment


class EveryWatched:
    def __init__(self, request: Watch, kinds: list[type], name: str) -> None:
        self.request, self.name, self._kinds = request, name, tuple(kinds)
        self.home = [*_home_of(kinds[0]), name]
        self.condition = Condition(request.condition, getattr(sys.modules.get(self.home[0]), "__dict__", {}))
        self.is_known_partial = False
        self.befores: dict[int, dict[int, Before]] = {}  # by object, then by the thread that is writing to it

    @classmethod
    def at_home(cls, request: Watch) -> "EveryWatched":
        """In another process of the same run."""
        *home, name = request.home
        if not (kinds := [kind for kind in _with_heirs([object]) if _home_of(kind) == home]):
            raise LocalError(f"there is no class {home[1]} yet")
        return cls(request, kinds, name)

    @classmethod
    def if_meant(cls, request: Watch, path: Path) -> "EveryWatched | None":
        """Without `all`, it is meant where the class itself has no value to watch."""
        is_attribute, name = path.links[-1] if path.links else (False, "")
        kind = next(iter(path.walk()[len(path.links) - 1 :]), None)
        if not (is_attribute and is_a(kind, type) and kind is not None and is_written_in_python(kind)):
            if request.is_for_all:
                raise LocalError("`watch all` takes a class written in Python and one attribute: Enemy.hp")
            return None
        found = class_attribute(kind, name)
        is_for_objects = found is MISSING or class_attribute(type(found), "__set__") is not MISSING
        if request.is_for_all or (is_for_objects and class_attribute(type(kind), name) is MISSING):
            return cls(request, [kind], name)
        return None

    def classes_to_hook(self) -> list[type]:
        """A subclass's own `__setattr__` need not call its parent's."""
        root = self._kinds[0]
        return [
            kind
            for kind in filter(is_written_in_python, _with_heirs(self._kinds))
            if any(kind is each for each in self._kinds)
            or any(
                attribute_before_hiding(kind, method) is not attribute_before_hiding(root, method)
                for method in ("__setattr__", "__delattr__")
            )
        ]

    def covers(self, target: object) -> bool:
        return any(type.__subclasscheck__(each, type(target)) for each in self._kinds)

    def objects(self) -> list[object]:
        """It reads the heap."""
        return list(filter(self.covers, gc.get_referrers(*_with_heirs(self._kinds))))

    def may_change(self, target: object, written: object) -> bool:
        """A property may read any attribute. A setter's own writes belong to the line that called it."""
        if is_stored(type(target), self.name) and not (is_a(written, str) and str.__eq__(self.name, written)):
            return False
        return self.covers(target) and get_ident() not in self.befores.get(address_of(target), ())

    def read(self, target: object) -> Any:
        """Raises LocalError for a getter with an effect."""
        try:
            return read_attribute(target, self.name)
        except LocalError:
            raise
        except Exception:
            return MISSING

    def before(self, target: object, writer: FrameType | None) -> Before:
        value = self.read(target)
        if value is MISSING or (writer and self._is_first(target, value, writer)):
            return Before(None, "", None)
        text = "" if is_atom(value) else text_of(value)
        return Before(snapshot(value), text, keep_old(value if self.condition.uses_old or not text else text))

    def _is_first(self, target: object, value: object, writer: FrameType) -> bool:
        """Its `__init__` replaces the class's default, or the None that a property starts with."""
        code = writer.f_code
        if code.co_name != "__init__" or not code.co_argcount or self.name in instance_dict(target):
            return False
        is_default = value is None or value is class_attribute(type(target), self.name)
        return is_default and read_locals(writer).get(code.co_varnames[0]) is target


def _home_of(kind: type) -> list[str]:
    module = class_attribute(kind, "__module__")
    return [module if type(module) is str else "", _qualified_name(kind)]


def _with_heirs(kinds: Iterable[type]) -> list[type]:
    found: dict[int, type] = {}
    waiting = list(kinds)
    while waiting:
        if address_of(kind := waiting.pop()) not in found:
            found[address_of(kind)] = kind
            waiting += type.__subclasses__(kind)
    return list(found.values())
