"""A value as something to compare with later, which keeps nothing alive and runs none of the game's code."""

from collections.abc import Iterable
from copy import copy
from enum import Enum
from operator import is_
from types import NoneType
from typing import Any, NamedTuple

from ...engines.registry import engines
from ...inspection.attributes import (
    MISSING,
    Property,
    address_of,
    attributes,
    class_attribute,
    is_a,
    native_of,
)
from ...inspection.previews import MAPPINGS, container_kind
from ...runtime.faults import attempt
from ...tracing.arrays import is_array_number

MOST_ITEMS = 10_000
_DEEPEST = 3
_ATOMS = (NoneType, bool, int, float, complex, str, bytes)


class _Unseen(NamedTuple):
    """Stands for a part that is too deep or too long to compare."""

    address: int
    size: int


def is_atom(value: object) -> bool:
    return is_a(value, _ATOMS)


def changes_unseen(value: Any, depth: int = 0) -> bool:
    """Whether it can change in place with none of its attributes being set."""
    if is_atom(value) or is_a(value, Enum) or is_array_number(value) or depth > _DEEPEST:
        return False
    if (kind := container_kind(value)) in (tuple, frozenset):
        return any(changes_unseen(item, depth + 1) for item in kind.__iter__(value))
    if kind or native_of(value) or is_a(value, bytearray):
        return True
    if depth:
        return compares_by_value(value)
    return any(changes_unseen(item, 1) for item in _fields(value).values())


def one_of_each_kind(items: list[Any]) -> Iterable[Any]:
    kinds = list(map(type, items))
    if all(map(is_, kinds, kinds[1:])):
        return items[:1]
    return dict(zip(map(address_of, kinds), items, strict=True)).values()


def size_of(value: Any) -> int:
    if kind := container_kind(value):
        return int(kind.__len__(value))
    return int(value.size) if (native := native_of(value)) and native[1].rows else 0


def snapshot(value: Any, depth: int = 0) -> object:
    """Equal values give equal snapshots."""
    if is_atom(value):
        plain: Any = next(kind for kind in _ATOMS if is_a(value, kind))
        if type(value) is not plain:  # an enum member, say
            return id(type(value)), plain.__repr__(value)
        return value if value == value else "not a number"
    if is_array_number(value):
        return id(type(value)), str(value)
    if depth > _DEEPEST or size_of(value) > MOST_ITEMS:
        return _Unseen(id(value), size_of(value))
    if kind := container_kind(value):
        if kind in MAPPINGS:
            return {_key(key): snapshot(item, depth + 1) for key, item in list(kind.items(value))}
        items = list(kind.__iter__(value))
        return (
            set(map(_key, items))
            if kind in (set, frozenset)
            else [snapshot(item, depth + 1) for item in items]
        )
    if is_a(value, bytearray):
        return bytes(memoryview(value))
    if found := native_of(value):
        return value.tobytes() if found[1].rows else repr(found[1].fields(found[0], value))
    if depth and not compares_by_value(value):
        return id(value)
    inside = {name: snapshot(item, depth + 1) for name, item in _fields(value).items()}
    return id(type(value)) if inside and compares_by_value(value) else id(value), inside


def is_partial(seen: Any) -> bool:
    """Whether a snapshot leaves out the items of some container."""
    if type(seen) is _Unseen:
        return bool(seen.size)
    parts = seen.values() if type(seen) is dict else seen if type(seen) in (list, tuple) else ()
    return any(map(is_partial, parts))


def plain_copy(value: Any, depth: int = 0) -> Any:
    """A copy that keeps none of the game's objects alive and runs none of its code, or MISSING."""
    kind = type(value)
    if is_atom(value) or is_a(value, Enum) or is_array_number(value):
        return value
    if depth > _DEEPEST or size_of(value) > MOST_ITEMS:
        return MISSING
    if kind in (tuple, list, set, frozenset, dict):
        items = [
            plain_copy(each, depth + (kind is not dict))
            for each in list(value.items() if kind is dict else value)
        ]
        return MISSING if any(each is MISSING for each in items) else kind(items)
    if (native := native_of(value)) and native[0] is kind and compares_by_value(value):
        return MISSING if (copied := attempt(copy, value)) is None else copied
    return MISSING


def changed_fields(before: object, after: object) -> list[str]:
    """Of two snapshots of an object."""
    match before, after:
        case tuple((_, dict(old))), tuple((_, dict(new))):
            return [name for name in old | new if old.get(name, ...) != new.get(name, ...)]
    return []


def compares_by_value(value: object) -> bool:
    return class_attribute(type(value), "__eq__") is not object.__eq__


def _fields(value: object) -> dict[str, Any]:
    for engine in engines.installed:
        if is_a(value, engine.group_types):  # the rest of a group changes with every draw
            return {"members": attempt(list, attempt(engine.members, value))}
    return {name: item for name, item in attributes(value).items() if type(item) is not Property}


def _key(value: object) -> str:
    return repr(snapshot(value, 2))
