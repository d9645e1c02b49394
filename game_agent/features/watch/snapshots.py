"""A value as something to compare with later, which keeps nothing alive and runs none of the game's code."""

from enum import Enum
from types import NoneType
from typing import Any

from ...engines.registry import engines
from ...inspection.attributes import Property, attributes, class_attribute, is_a, native_of
from ...inspection.previews import container_kind
from ...runtime.faults import attempt

MOST_ITEMS = 10_000
_DEEPEST = 3
_ATOMS = (NoneType, bool, int, float, complex, str, bytes)


def is_atom(value: object) -> bool:
    return is_a(value, _ATOMS)


def changes_unseen(value: Any, depth: int = 0) -> bool:
    """Whether it can change in place with none of its attributes being set."""
    if is_atom(value) or is_a(value, Enum) or depth > _DEEPEST:
        return False
    if (kind := container_kind(value)) in (tuple, frozenset):
        return any(changes_unseen(item, depth + 1) for item in kind.__iter__(value))
    if kind or native_of(value) or is_a(value, bytearray):
        return True
    if depth:
        return _compares_by_value(value)
    return any(changes_unseen(item, 1) for item in _fields(value).values())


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
    if depth > _DEEPEST or size_of(value) > MOST_ITEMS:
        return id(value), size_of(value)
    if kind := container_kind(value):
        if kind is dict:
            return {_key(key): snapshot(item, depth + 1) for key, item in list(dict.items(value))}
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
    if depth and not _compares_by_value(value):
        return id(value)
    inside = {name: snapshot(item, depth + 1) for name, item in _fields(value).items()}
    return id(type(value)) if inside and _compares_by_value(value) else id(value), inside


def changed_fields(before: object, after: object) -> list[str]:
    """Of two snapshots of an object."""
    match before, after:
        case tuple((_, dict(old))), tuple((_, dict(new))):
            return [name for name in old | new if old.get(name, ...) != new.get(name, ...)]
    return []


def _compares_by_value(value: object) -> bool:
    return class_attribute(type(value), "__eq__") is not object.__eq__


def _fields(value: object) -> dict[str, Any]:
    for engine in engines.installed:
        if is_a(value, engine.group_types):  # the rest of a group changes with every draw
            return {"members": attempt(list, attempt(engine.members, value))}
    return {name: item for name, item in attributes(value).items() if type(item) is not Property}


def _key(value: object) -> str:
    return repr(snapshot(value, 2))
