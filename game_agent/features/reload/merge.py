"""Bringing an edit of a value to the live one, which the game may have changed since.

Each text gives a sketch of the value, with no effect on the game. Only where the two sketches differ does the
live value change, so `{"speed": 2, "score": 0}` leaves the score alone.
"""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ...inspection.attributes import MISSING
from .namespace import Namespace
from .outline_diff import Diff
from .plain import is_plain, plain_value, run_plain
from .trees import assign, path_of


@dataclass(frozen=True, eq=False)
class Unknown:
    """What only running the statement can tell."""

    text: str
    meaning: str  # the text with its plain parts worked out, so that `Player(1)` is `Player(START)`
    node: ast.stmt
    name: str


@dataclass(frozen=True, eq=False)
class Existing:
    """An object that the text only names."""

    value: object


class Conflict(Exception):
    """The game has changed what the edit would change."""


def sketch(node: ast.stmt, name: str, names: Namespace, diff: Diff) -> Any:
    """Of the value that a statement gives to a name."""

    def of(value: ast.expr) -> Any:
        if (path := path_of(value)) and (found := names.find(path)).path == path:
            is_fixed = found.value is MISSING or is_plain(found.value, containers=())
            if not is_fixed and (len(path) == 1 or not hasattr(type(found.value), "__get__")):
                return Existing(found.value)
        if isinstance(value, ast.Constant):
            return value.value
        if isinstance(value, ast.List) and not any(isinstance(it, ast.Starred) for it in value.elts):
            return list(map(of, value.elts))
        if isinstance(value, ast.Dict):
            keys = [of(key) if key else MISSING for key in value.keys]
            if all(is_plain(key, containers=()) for key in keys):
                return dict(zip(keys, map(of, value.values), strict=True))
        if (plain := plain_value(value, names)) is not MISSING:
            return plain
        return Unknown(diff.dump(value), meaning(value), assign(name, value, value), name)

    def meaning(value: ast.expr) -> str:
        if is_plain(plain := plain_value(value, names), containers=()):
            return repr(plain)
        if not isinstance(value, ast.Call):
            return diff.dump(value)
        keywords = [(each.arg, meaning(each.value)) for each in value.keywords]
        return f"{diff.dump(value.func)}{list(map(meaning, value.args))}{keywords}"

    match node:
        case ast.Assign([ast.Name()], value) if not any(type(it) is ast.NamedExpr for it in ast.walk(value)):
            return of(value)
    own: dict[str, Any] = {}
    if isinstance(node, ast.Assign) and run_plain(node, names, own) and is_plain(own.get(name, MISSING)):
        return own[name]
    return Unknown(diff.dump(node), diff.dump(node), node, name)


def is_same(old: Any, other: Any, *, is_live: bool = False) -> bool:
    """Compares a sketch with another, or with a live value, and calls no `__eq__` of the game's."""
    if type(old) is Existing:
        return old.value is (other.value if type(other) is Existing else other)
    if type(old) is Unknown and is_live:
        return True
    if type(old) is not type(other):
        return False
    if type(old) is Unknown:
        return bool(old.text == other.text or old.meaning == other.meaning)
    if type(old) is dict:
        keys = is_plain(list(other)) and (old.keys() == other.keys() if is_live else list(old) == list(other))
        return keys and all(is_same(old[key], other[key], is_live=is_live) for key in old)
    if type(old) in (list, tuple):
        pairs = zip(old, other, strict=False)
        return len(old) == len(other) and all(is_same(a, b, is_live=is_live) for a, b in pairs)
    return is_plain(other) and bool(old == other or (old != old and other != other))


def unknowns(value: Any) -> list[Unknown]:
    if type(value) in (list, dict):
        return [
            each for item in (value.values() if type(value) is dict else value) for each in unknowns(item)
        ]
    return [value] if type(value) is Unknown else []


@dataclass(frozen=True)
class Merge:
    """It makes new containers, since the game may be in the middle of a loop over the old."""

    evaluate: Callable[[Unknown], Any]
    may_overwrite: bool  # the user has edited this very value, and not just one that it is computed from
    kept_keys: list[object] = field(default_factory=list)  # that the edit deletes, and the game has changed

    def __call__(self, old: Any, new: Any, live: Any) -> Any:
        if is_same(old, new):
            return live
        if type(old) is type(new) is type(live):
            if type(new) is dict:
                return self._dicts(old, new, live)
            if type(new) is list:
                return self._lists(old, new, live)
            if type(new) is tuple and len(old) == len(new) == len(live) and not is_plain(old, containers=()):
                return tuple(map(self, old, new, live))
            if type(new) is set:
                return live - (old - new) | (new - old)
        value = self.make(new)
        if type(old) is not Unknown and is_same(old, value, is_live=True) and not unknowns(old):
            return live
        if not self.may_overwrite and not is_same(old, live, is_live=True):
            raise Conflict
        return value

    def make(self, new: Any) -> Any:
        if type(new) is list:
            return list(map(self.make, new))
        if type(new) is dict:
            return {key: self.make(value) for key, value in new.items()}
        if type(new) is Unknown:
            return self.evaluate(new)
        return new.value if type(new) is Existing else new

    def _dicts(self, old: dict[Any, Any], new: dict[Any, Any], live: dict[Any, Any]) -> dict[Any, Any]:
        merged = {}
        for key, value in new.items():
            if key in old and key in live:
                merged[key] = self(old[key], value, live[key])
            elif key not in old:
                merged[key] = live[key] if key in live else self.make(value)
            elif not is_same(old[key], value):  # the game has deleted it
                raise Conflict
        for key, value in live.items():
            if key not in new and not (key in old and is_same(old[key], value, is_live=True)):
                merged[key] = value
                self.kept_keys.extend([key] if key in old else [])
        return merged

    def _lists(self, old: list[Any], new: list[Any], live: list[Any]) -> list[Any]:
        """What the game has appended stays at the end."""
        size = len(old)
        if size == len(new) <= len(live):
            edits = [n for n in range(size) if not is_same(old[n], new[n])]
            is_in_step = all(is_same(old[n], live[n], is_live=True) for n in edits)
            if (is_in_step and len(edits) == 1) or (is_in_step and size == len(live) and not unknowns(old)):
                return [*map(self, old, new, live), *live[size:]]
        if not is_same(old, live[:size], is_live=True):
            raise Conflict
        spare, merged = dict(enumerate(old)), []
        for value in new:  # an item that has only moved stays the same object
            twin = None if is_plain(value, ()) else next((n for n in spare if is_same(spare[n], value)), None)
            merged.append(self.make(value) if twin is None else live[twin])
            spare.pop(-1 if twin is None else twin, None)
        return merged + live[size:]
