"""A value as something to compare with later, which keeps nothing alive and runs none of the game's code."""

from collections.abc import Collection
from copy import copy
from enum import Enum
from operator import eq, is_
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
DEEPEST = 3
_ATOMS = (NoneType, bool, int, float, complex, str, bytes)
_EXACT_ATOMS = frozenset(map(address_of, _ATOMS))


class _Unseen(NamedTuple):
    """Stands for a part that is too deep or too long to compare."""

    address: int
    size: int
    has_fields: bool  # that would count nearer the top, as a rectangle's do


def is_atom(value: object) -> bool:
    return issubclass(type(value), _ATOMS)


def changes_unseen(value: Any, depth: int = 0) -> bool:
    """Whether it can change in place with none of its attributes being set."""
    if is_atom(value) or is_a(value, Enum) or is_array_number(value) or depth > DEEPEST:
        return False
    if (kind := container_kind(value)) in (tuple, frozenset):
        return any(changes_unseen(item, depth + 1) for item in kind.__iter__(value))
    if kind or native_of(value) or is_a(value, bytearray):
        return True
    if depth:
        return compares_by_value(value)
    return any(changes_unseen(item, 1) for item in fields_of(value).values())


def one_of_each_kind(items: list[Any]) -> Collection[Any]:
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
    if address_of(type(value)) in _EXACT_ATOMS:
        return value if value == value else "not a number"
    if type(value) is list and len(value) <= MOST_ITEMS and depth < DEEPEST:
        return _snapshot_of_items(list(value), depth + 1)
    if is_atom(value):  # an enum member, say
        plain: Any = next(kind for kind in _ATOMS if is_a(value, kind))
        return id(type(value)), plain.__repr__(value)
    if is_array_number(value):
        return id(type(value)), str(value)
    if depth > DEEPEST or size_of(value) > MOST_ITEMS:
        return _Unseen(id(value), size_of(value), not container_kind(value) and not _goes_by_identity(value))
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
        return address_of(value)
    if (members := _members_of(value)) is not MISSING:
        return id(value), {"members": list(map(address_of, members or ()))}
    inside = {name: snapshot(item, depth + 1) for name, item in fields_of(value).items()}
    return id(type(value)) if inside and compares_by_value(value) else id(value), inside


def _snapshot_of_items(items: list[Any], depth: int) -> list[Any]:
    """It is taken on every tick, so a long list of numbers or of sprites is left to C."""
    samples = one_of_each_kind(items)
    if _EXACT_ATOMS.issuperset(map(address_of, map(type, samples))) and all(map(eq, items, items)):
        return items
    if all(map(_goes_by_identity, samples)):
        return list(map(address_of, items))
    return [snapshot(item, depth) for item in items]


def _goes_by_identity(value: object) -> bool:
    return not (compares_by_value(value) or container_kind(value) or native_of(value) or value is None)


def is_partial(seen: Any) -> bool:
    """Whether a snapshot leaves out the items of some container."""
    if type(seen) is _Unseen:
        return bool(seen.size) or seen.has_fields
    parts = seen.values() if type(seen) is dict else seen if type(seen) in (list, tuple) else ()
    return not _EXACT_ATOMS.issuperset(map(address_of, map(type, parts))) and any(map(is_partial, parts))


def plain_copy(value: Any, depth: int = 0) -> Any:
    """A copy that keeps none of the game's objects alive and runs none of its code, or MISSING."""
    kind = type(value)
    if is_atom(value) or is_a(value, Enum) or is_array_number(value):
        return value
    if depth > DEEPEST or size_of(value) > MOST_ITEMS:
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
    """Of two snapshots of an object or a list."""
    match before, after:
        case tuple((_, dict(old))), tuple((_, dict(new))):
            return [name for name in old | new if old.get(name, ...) != new.get(name, ...)]
        case list(old), list(new) if len(old) != len(new):
            return [f"its length, {len(old)} → {len(new)}"]
        case list(old), list(new):
            return [f"[{at}]" for at, item in enumerate(old) if item != new[at]]
    return []


def compares_by_value(value: object) -> bool:
    return class_attribute(type(value), "__eq__") is not object.__eq__


def fields_of(value: object) -> dict[str, Any]:
    if (members := _members_of(value)) is not MISSING:  # the rest of a group changes with every draw
        return {"members": members}
    return {name: item for name, item in attributes(value).items() if type(item) is not Property}


def _members_of(value: object) -> Any:
    for engine in engines.installed:
        if is_a(value, engine.group_types):
            return attempt(list, attempt(engine.members, value))
    return MISSING


def _key(value: object) -> str:
    return repr(snapshot(value, 2))
