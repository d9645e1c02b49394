"""A watch on one attribute of every object of a class. It keeps none of them alive."""

import gc
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum
from threading import get_ident
from types import FrameType
from typing import Any, NamedTuple
from weakref import KeyedRef

from ....protocol.errors import LocalError
from ....protocol.messages.live import Watch
from ...inspection.attributes import (
    MISSING,
    address_of,
    class_attribute,
    instance_dict,
    is_a,
    type_name,
)
from ...runtime.classes import with_subclasses
from ...runtime.cpython.frame_locals import read_locals
from ...runtime.hidden_methods import attribute_before_hiding
from .getters import Reads, has_getter
from .paths import Path
from .reading import is_stored, read_attribute
from .snapshots import changes_unseen, is_atom, snapshot
from .watched import Condition, Old, keep_old, text_of
from .write_hooks import can_hook, is_written_in_python

LAST = 0  # in place of a thread: the value at the last look
_qualified_name = vars(type)["__qualname__"].__get__


class Before(NamedTuple):
    """A value just before a write."""

    snapshot: object
    text: str  # empty for an atom, whose text can wait
    old: Old | None  # None if this is the object's first assignment

    def differs_from(self, value: object) -> bool:
        return not self.old or _snapshot(value) != self.snapshot


class EveryWatched:
    def __init__(self, request: Watch, kinds: list[type], name: str) -> None:
        self.request, self.name, self._kinds = request, name, tuple(kinds)
        self.home = [*_home_of(kinds[0]), name]
        self.condition = Condition(request.condition, getattr(sys.modules.get(self.home[0]), "__dict__", {}))
        self.is_known_partial = False
        self.befores: dict[int, dict[int, Before]] = {}  # by object, then by the thread that is writing to it
        self.known: dict[int, Callable[[], object]] = {}  # the objects whose LAST value is kept
        self.elusive: set[int] = set()  # those that have changed unheard
        self._dead: deque[Any] = deque()
        self._in_turn: list[int] = []
        self._plain_getters: set[int] = set()  # classes

    @classmethod
    def at_home(cls, request: Watch) -> "EveryWatched":
        """In another process of the same run."""
        *home, name = request.home
        if not (kinds := [kind for kind in with_subclasses(object) if _home_of(kind) == home]):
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
            if self.is_root(kind)
            or any(
                attribute_before_hiding(kind, method) is not attribute_before_hiding(root, method)
                for method in ("__setattr__", "__delattr__")
            )
        ]

    def is_root(self, kind: type) -> bool:
        return any(kind is each for each in self._kinds)

    def covers(self, target: object) -> bool:
        return any(type.__subclasscheck__(each, type(target)) for each in self._kinds)

    def objects(self) -> list[object]:
        """It reads the heap."""
        return list(filter(self.covers, gc.get_referrers(*_with_heirs(self._kinds))))

    def is_new(self, target: object) -> bool:
        """And can be known: one with slots alone takes no weak reference."""
        weak = self.known.get(address_of(target))
        return (
            not (weak and weak() is target) and bool(type(target).__weakrefoffset__) and self.covers(target)
        )

    def meet(self, target: object) -> None:
        self.known[address_of(target)] = KeyedRef(target, self._dead.append, address_of(target))
        self.elusive.discard(address_of(target))

    def drop_the_dead(self) -> Iterator[int]:
        while self._dead:
            weak = self._dead.popleft()
            if self.known.get(address := weak.key) is weak:
                del self.known[address]
                self.befores.pop(address, None)
                self.elusive.discard(address)
                yield address

    def next_in_turn(self, count: int) -> list[int]:
        waiting = self._in_turn or list(self.known)
        self._in_turn = waiting[count:]
        return waiting[:count]

    def has_changed(self, target: object) -> bool:
        """Since the last look."""
        if last := self.befores.get(address_of(target), {}).get(LAST):
            with suppress(LocalError):
                value = self.read(target)
                return last.differs_from(value) if last.old else value is not MISSING
        return False

    def limit_for(self, target: object, value: object, *, is_heard: bool) -> str:
        """What this watch cannot see of that object's value."""
        start, kind = f"all {self.request.expression}", type_name(type(value))
        advice = f"a watch on one object's {self.name} sees that too"
        if has_getter(target, self.name) and address_of(type(target)) not in self._plain_getters:
            if Reads(target, self.name).go_beyond_object:
                return f"{start} hears only of writes to the object, and its getter reads more; {advice}"
            self._plain_getters.add(address_of(type(target)))
        if changes_unseen(value, 1):
            return "" if is_heard else f"{start} can miss what changes a {kind} in place; {advice}"
        if can_hook(value) and not is_atom(value) and not is_a(value, (Enum, tuple)):
            return f"{start} sees a {kind} replaced, but not a change within it; {advice}"
        return ""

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
        return Before(
            _snapshot(value), text, keep_old(value if self.condition.uses_old or not text else text)
        )

    def _is_first(self, target: object, value: object, writer: FrameType) -> bool:
        """Its `__init__` replaces the class's default, or the None that a property starts with."""
        code = writer.f_code
        if code.co_name != "__init__" or not code.co_argcount or self.name in instance_dict(target):
            return False
        is_default = value is None or value is class_attribute(type(target), self.name)
        return is_default and read_locals(writer).get(code.co_varnames[0]) is target


def _snapshot(value: object) -> object:
    """An object with no `__eq__` goes by its identity, or all who aim at the player would change with it."""
    return snapshot(value) if changes_unseen(value, 1) else snapshot(value, 1)


def _home_of(kind: type) -> list[str]:
    module = class_attribute(kind, "__module__")
    return [module if type(module) is str else "", _qualified_name(kind)]


def _with_heirs(kinds: Iterable[type]) -> list[type]:
    return [each for kind in kinds for each in with_subclasses(kind)]
