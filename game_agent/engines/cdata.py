"""The values of cffi: a struct shows its fields, and a replay compares its numbers.

Only a value that owns its memory is sure to have any. A pointer that does not is never followed, and a struct
that does not is read once the system has said that its address is good.
"""

import struct
import sys
from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any
from zlib import crc32

from .views import View, views

CDATA = "_cffi_backend._CDataBase"
_MOST_ITEMS = 64
_GONE = "freed"


class _Fields(dict[str, object]):
    """A watch compares this text, and a nested struct's own `repr` is only its address."""

    def __repr__(self) -> str:
        return ", ".join(f"{name}={_text(value)}" for name, value in self.items())


@cache
def _ffi() -> Any:
    return sys.modules["_cffi_backend"].FFI()


def is_owning(kind: type) -> bool:
    return kind.__name__ == "__CDataOwn" and kind.__module__ == "_cffi_backend"


def address_in(pointer: Any) -> int:
    return int(_ffi().cast("uintptr_t", pointer))


def has_memory(pointer: Any, size: int) -> bool:
    from ..runtime.cpython.memory import is_readable

    return is_readable(address_in(pointer), size)


def _struct_name(value: Any) -> str:
    """Of a struct that can be read, or of the one that a pointer owns."""
    ctype, owns = _ffi().typeof(value), is_owning(type(value))
    if ctype.kind == "pointer" and owns:
        ctype = ctype.item
    if ctype.kind != "struct" or not (owns or has_memory(_ffi().addressof(value), _ffi().sizeof(ctype))):
        return ""
    return str(ctype.cname.removeprefix("struct "))


def _fields(kind: Any, value: Any) -> dict[str, object]:
    ffi = _ffi()
    ctype, owns = ffi.typeof(value), is_owning(type(value))
    if _struct_name(value):
        fields = (ctype.item if ctype.kind == "pointer" else ctype).fields or ()
        return _Fields({name: getattr(value, name) for name, _ in fields})
    if ctype.kind == "struct":
        return _Fields({"memory": _GONE})
    if ctype.kind == "array" and (owns or (ctype.length and has_memory(value, ffi.sizeof(value)))):
        if ctype.item.cname == "char":
            return _Fields({"text": ffi.string(value)})
        items = _Fields({f"[{at}]": value[at] for at in range(min(len(value), _MOST_ITEMS))})
        if len(value) > _MOST_ITEMS:
            items |= {"length": len(value), "checksum": crc32(ffi.buffer(value))}
        return items
    return _Fields({"[0]": value[0]} if ctype.kind == "pointer" and owns else {"value": repr(value)})


def _summary(kind: Any, value: Any) -> str:
    fields = _fields(kind, value)
    if not (name := _struct_name(value)) and "value" in fields:
        return repr(value)
    return f"{name or _ffi().typeof(value).cname}({fields!r})"


def _text(value: Any) -> str:
    if isinstance(value, _ffi().CData):
        return _summary(None, value)
    if type(value) is float and abs(value) < 1e38:  # a C float, with no more digits than it has
        texts = (f"{value:.{digits}g}" for digits in range(6, 10))
        same = (text for text in texts if struct.unpack("f", struct.pack("f", float(text)))[0] == value)
        return repr(float(next(same, value)))
    return repr(value)


def numbers_in(value: Any) -> list[object]:
    """Of an owning value: what has to be the same in a replay, and so no address and no name of OpenGL's."""
    ctype = _ffi().typeof(value)
    if ctype.kind == "struct":
        return [_reader_of(ctype)(value)]
    items = [value[at] for at in range(min(len(value), _MOST_ITEMS) if ctype.kind == "array" else 1)]
    if ctype.item.kind == "struct":
        return list(map(_reader_of(ctype.item), items))
    return items if ctype.item.kind == "primitive" else []


@cache
def _reader_of(ctype: Any) -> Callable[[Any], object]:
    paths = _paths_in(ctype)
    return attrgetter(*paths) if paths and not any(it.endswith(("id", "Id")) for it in paths) else lambda _: 0


def _paths_in(ctype: Any) -> list[str]:
    paths = []
    for name, field in ctype.fields or ():
        if field.type.kind == "struct":
            paths += [f"{name}.{inner}" for inner in _paths_in(field.type)]
        elif field.type.kind in ("primitive", "enum"):
            paths.append(name)
    return paths


def _view_of(value: Any) -> View:
    """An engine may have its own for a struct, under a name such as "struct Image"."""
    name = _struct_name(value)
    return views.get(f"struct {name}", struct_view) if name else cdata_view


cdata_view = View(_fields, summary=_summary, narrowed=_view_of)
struct_view = View(_fields, summary=_summary, are_attributes=True)
