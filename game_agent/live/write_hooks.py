"""Hearing of attribute writes to chosen objects, through their class. The objects are untouched."""

import sys
from collections.abc import Callable
from threading import get_ident
from types import FrameType, ModuleType
from typing import Any

from ..inspection.attributes import MISSING, class_attribute, is_a
from ..threads import inside

_HEAP_TYPE, _IMMUTABLE_TYPE = 1 << 9, 1 << 8
_METHODS = ("__setattr__", "__delattr__")
_identity = object.__hash__  # `id` raises an audit event, which would cost more than all the rest


def can_hook(value: object) -> bool:
    """Its class was written in Python. A module's functions set its globals with no such call."""
    flags = type(value).__flags__
    return bool(flags & _HEAP_TYPE) and not flags & _IMMUTABLE_TYPE and not is_a(value, (type, ModuleType))


class WriteHooks:
    def __init__(self, on_write: Callable[[FrameType], None]) -> None:
        self._on_write = on_write
        self._objects: set[int] = set()  # an address that is used again only costs a needless look
        self._hooked: dict[
            type, dict[str, tuple[Any, Any]]
        ] = {}  # for each method: the class's own, and ours
        self._writing: set[int] = set()

    def listen_to(self, objects: list[object]) -> None:
        kinds = {type(each) for each in objects}
        identities = set(map(_identity, objects))
        self._objects |= identities
        self._objects &= identities
        for kind in kinds - self._hooked.keys():
            self._hooked[kind] = {name: self._hook(kind, name) for name in _METHODS}
        for kind in self._hooked.keys() - kinds:
            for name, (own, ours) in self._hooked.pop(kind).items():
                if vars(kind).get(name) is ours:
                    type.__delattr__(kind, name) if own is MISSING else type.__setattr__(kind, name, own)

    def _hook(self, kind: Any, name: str) -> tuple[Any, Any]:
        own, plain = vars(kind).get(name, MISSING), class_attribute(kind, name)
        objects, watched_write = self._objects, self._watched_write

        def write(target: object, key: str, value: object = MISSING, /) -> None:
            if type(target) is kind and value is not MISSING and _identity(target) not in objects:
                return plain(target, key, value)  # type: ignore[no-any-return]
            arguments = (key,) if name == "__delattr__" else (key, value)
            # A subclass may have other parents than ours has.
            method = own.__get__(target) if own is not MISSING else getattr(super(kind, target), name)
            if _identity(target) not in objects:
                return method(*arguments)  # type: ignore[no-any-return]
            return watched_write(sys._getframe(1), method, arguments)

        type.__setattr__(kind, name, write)
        return own, write

    def _watched_write(self, writer: FrameType, method: Any, arguments: tuple[object, ...]) -> None:
        ident = get_ident()
        if (
            ident in self._writing or ident in inside
        ):  # a setter's own writes belong to the line that called it
            method(*arguments)
            return
        try:
            self._writing.add(ident)
            method(*arguments)
        finally:
            self._writing.discard(ident)
        self._on_write(writer)
