"""A value as source, which gives an equal one in another replay."""

import io
import pickle
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from enum import Enum
from functools import lru_cache, reduce
from types import CodeType, FunctionType
from typing import Any

from .....breakpoints.syntax import FILENAME
from ....inspection.attributes import is_a
from ..snapshots import compares_by_value


def source_of(value: Any, other: Callable[[object], str] = lambda _: "") -> str:
    """Empty unless it is the same in every replay and at every tick. `other` spells a part that is not."""
    if is_a(value, Enum) and (kind := source_of(type(value))):
        if type(value).__members__.get(value._name_) is value:
            return f"{kind}[{value._name_!r}]"
        if flags := source_of(value._value_):
            return f"{kind}({flags})"
    if is_a(value, tuple) or type(value) is frozenset:
        parts = [source_of(each, other) for each in value]
        joined = f"({''.join(f'{each}, ' for each in parts)})"
        return "" if not all(parts) else joined if is_a(value, tuple) else f"frozenset({joined})"
    if is_a(value, type):
        with suppress(LookupError, AttributeError):
            if _named(value.__module__, value.__qualname__) is value:
                return f"named({value.__module__!r}, {value.__qualname__!r})"
    if type(value) is slice:
        return f"slice{source_of((value.start, value.stop, value.step))}"
    if type(value) is float:
        return f"float({str(value)!r})"
    return repr(value) if value is None or type(value) in (bool, int, str, bytes) else other(value)


def source_of_copy(key: object) -> str:
    """For one that compares by value, such as a frozen dataclass. Empty unless its copy is the same key."""
    with suppress(Exception):
        _ValuePickler(data := io.BytesIO()).dump(key)
        if _loaded(data.getvalue()) in {key: None}:
            return f"loaded({data.getvalue()!r})"
    return ""


def source_of_object(number: int) -> str:
    return f"objects({number})"


def from_source(source: str, objects: Sequence[Callable[[], object]] = ()) -> Any:
    """It raises until the game has made each class and object that the source names."""

    def existing(number: int) -> object:
        if (value := objects[number]()) is None:
            raise LookupError
        return value

    return eval(_compiled(source), {"named": _named, "loaded": _loaded, "objects": existing})


@lru_cache
def _compiled(source: str) -> CodeType:
    return compile(source, FILENAME, "eval")


def _named(module: str, qualname: str) -> Any:
    return reduce(getattr, qualname.split("."), sys.modules[module])


def _loaded(data: bytes) -> object:
    return _Unpickler(io.BytesIO(data)).load()


class _ValuePickler(pickle.Pickler):
    def persistent_id(self, part: object) -> None:
        if not (part is None or compares_by_value(part) or is_a(part, (type, FunctionType, Enum))):
            raise pickle.PicklingError("a copy of this part would be another")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        """It imports nothing, since the game has to do that in its own time."""
        return _named(module, name)
