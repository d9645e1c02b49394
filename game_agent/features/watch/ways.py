"""The ways in which a statement can change a watched value: which signs, on which objects."""

import dis
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from enum import Enum
from functools import lru_cache
from operator import getitem
from types import (
    FunctionType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any
from weakref import ref

from ...inspection.attributes import MISSING, address_of, backing_name, class_attribute, is_a
from ...inspection.previews import container_kind
from ...runtime.cpython.namespaces import real_namespace
from ...runtime.hidden_methods import attribute_before_hiding
from ...tracing.script import walk_codes
from .contents import (
    CONTAINERS,
    Contents,
    Signs,
    is_one_of,
    may_change,
    signs_of_attribute,
    signs_of_container,
)
from .getters import Reads, has_getter
from .libraries import SET_BY_PYGAME, is_harmless_namespace
from .paths import Path
from .reading import is_filled_on_demand, is_stored, stored_value
from .snapshots import changes_unseen, is_atom, one_of_each_kind
from .statements import ANY_KEY, GLOBALS, How
from .write_hooks import Target, can_hook, is_written_in_python

_OPEN = (type, ModuleType)


class Ways(Contents):
    """Of one watch, as its path lies now."""

    def __init__(self, path: Path, is_games: Callable[[FunctionType], bool]) -> None:
        super().__init__()
        self.hooked: list[Target] = []  # no sign tells of all their writes, so their class has to
        self.read_by_getters: list[Target] = []
        self._path, self._is_games = path, is_games
        self._chain: list[Target] = []
        self._steps: list[tuple[Target, Callable[[Any, Any], object], object]] = []  # for `retrace`
        self.are_known = self.has_new_objects = self.has_property = False
        self._attributes: dict[tuple[int, str], tuple[Signs, bool, bool]] = {}  # by class and name

    @property
    def native_holders(self) -> list[Target]:
        """Such as a `Rect` or a `SimpleNamespace`. Any code can get at a module or a class."""
        holders = (it for signs, it in self.checked if (How.FUNCTION, "setattr") in signs)
        return [it for it in holders if not (is_written_in_python(it.kind) or issubclass(it.kind, _OPEN))]

    def forget(self) -> None:
        self._attributes, self._chain, self._steps = {}, [], []

    def retrace(self) -> list[Any] | None:
        """What `Path.walk` gives, many times quicker. None unless the same objects lead to the value."""
        if not self._steps:
            return None
        chain = [value := self._path.root()]
        try:
            for target, read, key in self._steps:
                if not target.is_of(value):
                    return None
                chain.append(value := read(value, key))
        except (AttributeError, LookupError):
            return None
        return chain

    def hold_for(self, chain: list[Any]) -> bool:
        """For one from `retrace`."""
        if len(self._chain) < len(chain):
            return is_atom(chain[-1])
        return self._chain[-1].is_of(chain[-1]) and not self._is_nested

    def brings_objects(self, value: Any) -> bool:
        """Whether a change of that value, for which they `hold_for`, may bring more to listen for."""
        if type(value) is list:
            return any(map(may_change, one_of_each_kind(list(value))))
        return self.has_items

    def follow(self, chain: list[Any], *, has_changed: bool) -> bool:
        """Whether they are others now."""
        objects = _objects_in(chain)
        is_same = len(objects) == len(self._chain) and all(map(Target.is_of, self._chain, objects))
        if is_same and self.are_known and not self._is_nested and not (has_changed and self.has_items):
            return False
        before = self._summary()
        self.find(chain)
        has_news = not is_same or before != self._summary()
        self.has_new_objects |= has_news
        return has_news

    def objects_in(self, chain: list[Any]) -> list[Any]:
        """Those that checks listen for. Any code can get at a module or a class, so they are left out."""
        found = {address_of(it): it for it in _objects_in(chain) if it is not self._path.module}
        read = [it for reads in self._reads_in(chain) for it in reads.objects()]
        found |= {address_of(it): it for it in read}
        waiting: list[Any] = [chain[-1], *read] if self._is_nested else []
        checked = {target.address for _, target in self.checked}
        # Each member holds its group, whose methods tell of any writer anyway.
        checked -= {it.address for it in self.announced if it.kind is not defaultdict}
        while waiting:
            if base := container_kind(value := waiting.pop()):
                for item in list(dict.values(value) if base is dict else base.__iter__(value)):
                    if address_of(item) not in found and (address_of(item) in checked or is_a(item, tuple)):
                        found[address_of(item)] = item
                        waiting.append(item)
        return [it for key, it in found.items() if key in checked and not is_a(it, _OPEN)]

    def _reads_in(self, chain: list[Any]) -> list[Reads]:
        steps = zip(chain[:-1], self._path.links, strict=False) if self.has_property else ()
        return [Reads(holder, key) for holder, (is_name, key) in steps if is_name and has_getter(holder, key)]

    def _summary(self) -> object:
        checked = [target.address for _, target in self.checked]
        return self.are_known, checked, len(self.hooked), len(self.announced)

    def find(self, chain: list[Any]) -> None:
        self.checked, self.hooked, self.announced, self.are_known = [], [], [], True
        self.read_by_getters, self._homes = [], {}
        self._chain = list(map(Target.of, _objects_in(chain)))
        self.has_items = self._is_nested = self.has_property = False
        for position, (holder, (is_attribute, key)) in enumerate(
            zip(chain[:-1], self._path.links, strict=False)
        ):
            if holder is self._path.module:
                self._add_global(holder, key)
                self._homes[address_of(chain[position + 1])] = holder, key
            elif is_attribute:
                self._add_attribute(holder, key, chain[position + 1])
            else:
                self._add_item(holder, key)
        for reads in self._reads_in(chain):
            self._add_reads(reads)
        if changes_unseen(value := chain[-1]):
            self.add_contents(value, 0)
        elif can_hook(value) and not is_atom(value) and not is_a(value, (Enum, tuple)):
            self.hooked.append(Target.of(value))
        steps = zip(self._chain, self._path.links, strict=False)
        is_plain = self.are_known and not self.hooked and value is not MISSING
        self._steps = [
            (it, object.__getattribute__ if is_name else getitem, key) for it, (is_name, key) in steps
        ]
        if not is_plain or any(issubclass(it.kind, (type, defaultdict, Counter)) for it, _, _ in self._steps):
            self._steps = []

    def _add_reads(self, reads: Reads) -> None:
        self.are_known &= reads.are_known
        self._is_nested = True  # any write may lead the getter to other objects
        for holder, name in reads.attributes:
            self._add_attribute(holder, name, stored_value(holder, name))
            self.read_by_getters += [Target.of(holder)] * can_hook(holder)
        for namespace, name in reads.globals:
            self._add_global(namespace, name)
        for value in reads.contents:
            self.add_contents(value, 0)

    def _add_global(self, namespace: dict[str, Any], name: str) -> None:
        self._add([(How.GLOBAL, name), (How.KEY, name), GLOBALS], namespace)
        module = sys.modules.get(str(namespace.get("__name__")))
        if type(module) is ModuleType and vars(module) is namespace:
            self._add(signs_of_attribute(name), module)

    def _add_attribute(self, holder: Any, name: str, value: object) -> None:
        if is_filled_on_demand(holder, name):
            self.are_known = False
        elif type(holder) is ModuleType:
            self._add([(How.GLOBAL, name), (How.KEY, name), GLOBALS], vars(holder))
            self._add(signs_of_attribute(name), holder)
        elif is_a(holder, type):
            for base in filter(is_written_in_python, holder.__mro__):
                self._add(signs_of_attribute(name), base)
        elif type(holder) is SimpleNamespace:
            self._add(signs_of_attribute(name), holder)
        elif can_hook(holder):
            if (key := (address_of(type(holder)), name)) not in self._attributes:
                self._attributes[key] = self._study(holder, name)
            signs, needs_hook, is_used_by_library = self._attributes[key]
            if is_used_by_library and changes_unseen(value):
                self.are_known = False
            self._add(signs, holder)
            self.has_property |= not is_stored(type(holder), name)
            if not needs_hook and type(holder).__weakrefoffset__ and not _has_fallback(type(holder)):
                backing = backing_name(holder, class_attribute(type(holder), name))
                self._homes[address_of(value)] = ref(holder), backing or name
            if needs_hook:
                self.hooked.append(Target.of(holder))
        elif container_kind(holder) is not tuple:
            self._add_native(holder)

    def _study(self, holder: object, name: str) -> tuple[Signs, bool, bool]:
        """Its signs, whether its class has to tell, and whether a library's method gets at its value."""
        kind = type(holder)
        backing = backing_name(holder, class_attribute(kind, name))
        signs = {*signs_of_attribute(name), *signs_of_attribute(backing or name), (How.NAMED, name)}
        is_plain = (bool(backing) or is_stored(kind, name)) and name not in SET_BY_PYGAME
        methods = self._library_methods(kind, name)
        has_other_writers = _has_own_access(kind) or any(_may_store(it, {name, backing}) for it in methods)
        is_used = any(name in code.co_names for code in walk_codes([it.__code__ for it in methods]))
        return frozenset(signs), not is_plain or has_other_writers, is_used

    def _library_methods(self, kind: type, name: str) -> list[FunctionType]:
        """They get no checks."""
        return [
            function
            for base in kind.__mro__[:-1]
            for key, member in list(real_namespace(base).items())
            if key not in (name, "__init__", "__repr__", "__eq__")
            for function in ((member.fset, member.fdel) if type(member) is property else (member,))
            if type(function) is FunctionType and not self._is_games(function)
        ]

    def _add_item(self, holder: Any, key: object) -> None:
        kind: Any = type(holder)
        if container_kind(holder) is tuple:
            return
        if not is_one_of(kind, CONTAINERS):
            self._add_native(holder)
        elif type(key) is str:
            self._add(signs_of_container(kind) - {ANY_KEY, (How.INDEX, "")} | {(How.KEY, key)}, holder)
        else:
            self._add(signs_of_container(kind) - {ANY_KEY}, holder)
        if kind is defaultdict and key not in holder:  # a read would add it
            self.announced.append(Target.of(holder))
        self.has_items |= kind is defaultdict


def _objects_in(chain: list[Any]) -> list[Any]:
    return chain[:-1] if is_atom(chain[-1]) else chain


def _has_fallback(kind: type) -> bool:
    return class_attribute(kind, "__getattr__") is not MISSING


def _has_own_access(kind: type) -> bool:
    specials = ("__setattr__", "__delattr__", "__getattribute__")
    return any(attribute_before_hiding(kind, it) is not real_namespace(object)[it] for it in specials)


def _may_store(method: FunctionType, names: set[str]) -> bool:
    sets_any = "setattr" in method.__code__.co_names and not is_harmless_namespace(method.__globals__)
    return sets_any or not _stored_by(method.__code__).isdisjoint(names)


@lru_cache(1024)
def _stored_by(code: Any) -> set[str]:
    steps = (step for each in walk_codes([code]) for step in dis.get_instructions(each))
    return {step.argval for step in steps if step.opname in ("STORE_ATTR", "DELETE_ATTR")}
