"""A value as a short text, in bounded time, however large, cyclic or badly behaved it is."""

import builtins
import math
from collections import deque
from collections.abc import Iterable
from gc import get_referents
from itertools import islice
from numbers import Real
from time import monotonic
from types import (
    BuiltinFunctionType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
    NoneType,
    WrapperDescriptorType,
)
from typing import Any

from ..runtime.faults import attempt
from .attributes import Property, attributes, class_attribute, instance_dict, is_a, native_of, type_name
from .cancellable import TooSlow
from .entities import is_games, is_sprite, label_of, own_fields, position_of
from .guarded_repr import guarded_repr
from .lua import is_lua, is_lua_table, lua_items, lua_summary

SHORT = 120
LONG = 10_000
_SAFE = (NoneType, bool, float, complex, range, type, FunctionType, BuiltinFunctionType)
MAPPINGS: tuple[Any, ...] = (dict, MappingProxyType, getattr(builtins, "frozendict", dict))
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", deque: "[]"} | dict.fromkeys(
    (set, frozenset, *MAPPINGS), "{}"
)
_LARGEST_INT_BITS = 14_000  # Python refuses to print more digits


def container_kind(value: object) -> Any:
    if type(value) is MappingProxyType and type(get_referents(value)[0]) is not dict:
        return None  # reading it would run the code of the mapping behind it
    return next((kind for kind in _BRACKETS if is_a(value, kind)), None)


def number_of(value: object) -> float | None:
    try:
        number = float(value) if is_a(value, Real) else math.nan  # type: ignore[arg-type]
    except OverflowError:
        return None
    return number if math.isfinite(number) else None


def _fields(value: object) -> dict[Any, Any]:
    return dict(islice(instance_dict(value).items(), 50)) or attributes(value)


class Previewer:
    """One for each reply: the values in it share a time budget."""

    def __init__(self, patience: float = 0.25) -> None:
        self._patience = patience
        self._budget = 3 * patience
        self._slow: set[int] = set()
        self._open: list[int] = []
        self._is_bad = False

    def text(self, value: object, room: int = SHORT) -> tuple[str, bool]:
        """The text, and whether some of the value could not be read."""
        self._is_bad = False
        try:
            text = self._text(value, room)
        except RuntimeError:  # another thread is changing it, or it is nested past the stack's end
            return f"<{type_name(type(value))}: unreadable>", True
        return text if len(text) <= room else text[: room - 1] + "…", self._is_bad

    def _text(self, value: Any, room: int) -> str:
        kind = type(value)
        if kind is str or kind is bytes or kind is bytearray:
            return repr(value[: max(room, 0) + 1])
        if kind is int:
            return (
                repr(value)
                if value.bit_length() < _LARGEST_INT_BITS
                else f"<int of {value.bit_length()} bits>"
            )
        if any(kind is safe for safe in _SAFE):
            return repr(value)
        if kind is ModuleType:
            return f"<module {vars(value).get('__name__')!r}>"
        if kind is MethodType and type(value.__func__) is FunctionType:
            return f"<method {value.__func__.__qualname__}>"
        if is_lua(value):
            return (is_lua_table(value) and attempt(self._lua_table, value, room)) or lua_summary(value)
        own_repr = class_attribute(kind, "__repr__")
        if is_games(own_repr):
            return self._own_repr(value)
        if (native := native_of(value)) and native[1].summary:
            return attempt(native[1].summary, native[0], value) or self._own_repr(value)
        if is_sprite(value):
            return self._sprite(value, room)
        if (base := container_kind(value)) and type(own_repr) is WrapperDescriptorType:
            return self._container(value, base, room)
        if own_repr is object.__repr__:
            return self._plain_object(value, room)
        if type(own_repr) is WrapperDescriptorType and native and not native[1].rows:
            return attempt(repr, value) or self._own_repr(value)  # quick, and none of the game's code
        return self._own_repr(value)

    def _container(self, value: Any, base: Any, room: int) -> str:
        left, right = _BRACKETS[base][0], _BRACKETS[base][1]
        if id(value) in self._open:
            return f"{left}...{right}"
        length = base.__len__(value)
        items = list(
            islice(base.items(value) if base in MAPPINGS else base.__iter__(value), max(room, 0) // 2 + 1)
        )
        if base in MAPPINGS:
            parts = (f"{self._text(key, room)}: {self._text(item, room - 5)}" for key, item in items)
        else:
            parts = (self._text(item, room - 2) for item in items)
        text = (
            left
            + self._join(value, parts, length, room)
            + ("," if base is tuple and length == 1 else "")
            + right
        )
        if type(value) is base and base in (list, tuple, set, dict) and (length or base is not set):
            return text
        return f"{type_name(type(value))}({text if length else ''})"

    def _lua_table(self, table: object, room: int) -> str:
        items = lua_items(table, max(room, 0) // 2 + 1)
        parts = (f"{self._text(key, room)}: {self._text(item, room // 2)}" for key, item in items)
        return f"<Lua table {{{self._join(table, parts, len(items), room - 14)}}}>"

    def _plain_object(self, value: object, room: int) -> str:
        """An address tells a game's author nothing, so show what it holds."""
        name = type_name(type(value))
        if self._open:
            return f"<{name}{attempt(position_of, value) or ''}>"
        return self._with_fields(value, name, _fields(value), room)

    def _sprite(self, value: object, room: int) -> str:
        name = f"{type_name(type(value))} {label_of(value)}".rstrip() + (attempt(position_of, value) or "")
        fields = {} if self._open else attempt(own_fields, value, _fields(value))
        return self._with_fields(value, name, fields or {}, room)

    def _with_fields(self, value: object, name: str, fields: dict[Any, Any], room: int) -> str:
        shown = {
            key: item for key, item in fields.items() if str(key)[:1] != "_" and type(item) is not Property
        }
        parts = (f"{key}={self._text(item, room // 2)}" for key, item in shown.items())
        return f"<{name} {self._join(value, parts, len(shown), room - len(name))}>" if shown else f"<{name}>"

    def _join(self, value: object, parts: Iterable[str], length: int, room: int) -> str:
        shown: list[str] = []
        if room > 0 and len(self._open) < (3 if room <= SHORT else 20):
            self._open.append(id(value))
            try:
                for part in parts:
                    room -= len(part) + 2
                    if room < 1 and shown and len(shown) < length - 1:
                        break
                    shown.append(part)
                    if room < 1:
                        break
            finally:
                self._open.pop()
        return ", ".join(shown + ["…"] * (len(shown) < length))

    def _own_repr(self, value: object) -> str:
        name = type_name(type(value))
        if id(type(value)) not in self._slow:
            if self._budget <= 0:
                return f"<{name}>"
            began = monotonic()
            try:
                text, failed = guarded_repr(value, self._patience)
                self._is_bad |= failed
                return f"<{name}: {text}>" if failed else text[: LONG + 1]
            except TooSlow:
                self._slow.add(id(type(value)))
            finally:
                self._budget -= min(monotonic() - began, self._patience)  # any more is the machine's delay
        self._is_bad = True
        return f"<{name}: its repr did not finish>"
