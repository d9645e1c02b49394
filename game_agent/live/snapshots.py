"""A value as something to compare with later, which keeps nothing alive and runs none of the game's code."""

from types import NoneType
from typing import Any

from ..inspection.attributes import Property, attributes, class_attribute, is_a
from ..inspection.native import native_of
from ..inspection.previews import container_kind

MOST_ITEMS = 10_000
_DEEPEST = 3
_ATOMS = (NoneType, bool, int, float, complex, str, bytes)


def is_atom(value: object) -> bool:
    return is_a(value, _ATOMS)


def changes_unseen(value: Any) -> bool:
    """Whether it can change in place with no attribute being set."""
    if (kind := container_kind(value)) in (tuple, frozenset):
        return any(map(changes_unseen, kind.__iter__(value)))
    return bool(kind or native_of(value) or is_a(value, bytearray))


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
    compares_by_value = class_attribute(type(value), "__eq__") is not object.__eq__
    if depth and not compares_by_value:
        return id(value)
    fields = {name: item for name, item in attributes(value).items() if type(item) is not Property}
    inside = {name: snapshot(item, depth + 1) for name, item in fields.items() if not changes_unseen(item)}
    return id(type(value)) if compares_by_value and fields else id(value), inside


def _key(value: object) -> str:
    return repr(snapshot(value, 2))
