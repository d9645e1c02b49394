"""The ways in which a statement can change a value in place: which signs, on which objects."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from functools import lru_cache
from types import GetSetDescriptorType, MemberDescriptorType, MethodDescriptorType
from typing import Any

from ...inspection.attributes import address_of, is_a, native_of
from ...inspection.previews import container_kind
from .announcers import MEMBERS, is_announcing_group
from .snapshots import DEEPEST, changes_unseen, one_of_each_kind
from .statements import ANY_KEY, ATTRIBUTE_SETTERS, IN_PLACE_METHODS, LIST_SETTERS, PASSED, How, Sign
from .write_hooks import Target

Signs = frozenset[Sign]
_MAPPINGS = (dict, defaultdict, OrderedDict, Counter)
CONTAINERS = (list, set, deque, bytearray, *_MAPPINGS)
_CHANGE_A_CONTAINER = (
    *("append", "appendleft", "extend", "extendleft", "insert", "add", "setdefault", "update", "subtract"),
    *("pop", "popleft", "popitem", "remove", "discard", "clear", "sort", "reverse", "rotate", "resize"),
    *("difference_update", "intersection_update", "symmetric_difference_update"),
    *("__setitem__", "__delitem__", "__init__", *IN_PLACE_METHODS.values()),
)
_ITEMS: Signs = frozenset([(How.ITEM, ""), (How.INDEX, "")])


class Contents:
    def __init__(self) -> None:
        self.checked: list[tuple[Signs, Target]] = []
        self.announced: list[Target] = []  # a method of their class tells of what no sign shows
        self.are_known = True  # otherwise it has to be compared after every line
        self.has_items = self._is_nested = False
        self._homes: dict[int, tuple[Any, str]] = {}  # by address

    def _add(self, signs: Iterable[Sign], value: object) -> None:
        target = Target.of(value)
        if home := self._homes.get(target.address):
            target = target._replace(home=home)
        self.checked.append((_with_passed(frozenset(signs)), target))

    def add_contents(self, value: Any, depth: int) -> None:
        kind: Any = type(value)
        if is_one_of(kind, CONTAINERS):
            self._add(signs_of_container(kind), value)
            if kind is defaultdict:
                self.announced.append(Target.of(value))
        elif is_announcing_group(value):
            self._add([(How.TAKEN, MEMBERS), *signs_of_attribute(MEMBERS)], value)
            self.announced.append(Target.of(value))
        elif container_kind(value) not in (tuple, frozenset):
            self._add_native(value)
            return
        if depth > DEEPEST or not (base := container_kind(value)):
            return
        self.has_items = True
        items = list(dict.values(value) if base is dict else base.__iter__(value))
        below = min(depth + 1, DEEPEST)  # of a container that lies too deep, the length still counts
        if any(may_change(each, below) for each in one_of_each_kind(items)):
            for item in items:
                if self.are_known and changes_unseen(item, below):
                    self._is_nested = True  # an equal item may take its place
                    self.add_contents(item, depth + 1)

    def _add_native(self, value: object) -> None:
        native = native_of(value)
        if native and native[0] is type(value) and native[1].changed_by:
            kind: Any = native[0]
            self._add(_signs_of_native(kind, native[1].changed_by), value)
        else:
            self.are_known = False


@lru_cache(256)
def _with_passed(signs: Signs) -> Signs:
    return signs | {PASSED}


def may_change(item: object, depth: int = 1) -> bool:
    """Or another of its kind."""
    return is_a(item, tuple) or changes_unseen(item, depth)


def is_one_of(kind: type, kinds: tuple[type, ...]) -> bool:
    return address_of(kind) in map(address_of, kinds)  # `in` would run a metaclass's `__eq__`


def signs_of_attribute(name: str) -> set[Sign]:
    return {(How.ATTRIBUTE, name), *((How.FUNCTION, each) for each in ATTRIBUTE_SETTERS)}


@lru_cache
def signs_of_container(kind: type) -> Signs:
    signs = {(How.METHOD, name) for name in _CHANGE_A_CONTAINER if hasattr(kind, name)}
    if kind is list:
        signs |= {(How.FUNCTION, name) for name in LIST_SETTERS}
    signs |= _other_ways_to(signs, kind)
    return frozenset(signs | (set() if kind is set else _ITEMS) | ({ANY_KEY} if kind in _MAPPINGS else set()))


@lru_cache
def _signs_of_native(kind: type, others: tuple[str, ...]) -> Signs:
    signs = {*_ITEMS, (How.METHOD, "__init__"), (How.METHOD, "__setitem__")}
    for name, member in (dict.fromkeys(others) | dict(vars(kind))).items():
        if type(member) is MethodDescriptorType:
            if name in others or "_ip" in name:
                signs.add((How.METHOD, name))
        elif (member is None and name in others) or type(member) in (
            GetSetDescriptorType,
            MemberDescriptorType,
        ):
            signs |= signs_of_attribute(name)
    return frozenset(signs | _other_ways_to(signs, kind))


def _other_ways_to(signs: set[Sign], kind: type) -> set[Sign]:
    """A method that is stored for later, and `+=` on another name for the object."""
    taken = {(How.TAKEN, name) for how, name in signs if how is How.METHOD}
    taken |= {(How.TAKEN, "__getattribute__"), (How.TAKEN, "__setattr__")}
    return taken | {(How.IN_PLACE, name) for name in IN_PLACE_METHODS.values() if hasattr(kind, name)}
