"""Hears of attribute writes to chosen objects, through their class. The objects are untouched."""

import sys
from collections.abc import Callable, Iterable
from functools import partial
from threading import get_ident
from types import FrameType, ModuleType, NoneType
from typing import Any, NamedTuple
from weakref import ref

from ...inspection.attributes import MISSING, address_of, class_attribute, is_a
from ...runtime.cpython.objects import IMMUTABLE_TYPE
from ...runtime.faults import as_game
from ...runtime.hidden_methods import Hidden, hide_methods
from ...runtime.patcher import Patcher
from ...runtime.threads import hide_our_frames, in_agent
from ...tracing.arrays import is_array

_HEAP_TYPE = 1 << 9


def can_hook(value: object) -> bool:
    """Its class was written in Python. A module's functions set its globals with no such call."""
    if is_array(value):  # a hook holds its object weakly
        return False
    return is_written_in_python(type(value)) and not is_a(value, (type, ModuleType))


def is_written_in_python(kind: type) -> bool:
    return bool(kind.__flags__ & _HEAP_TYPE) and not kind.__flags__ & IMMUTABLE_TYPE


class Target(NamedTuple):
    """An object, known without keeping it alive. An address that is used again only costs a needless look."""

    kind: type
    address: int
    weak: Callable[[], object] | None

    @classmethod
    def of(cls, value: object) -> "Target":
        takes_reference = type(value).__weakrefoffset__ and not is_array(value)
        return cls(type(value), address_of(value), ref(value) if takes_reference else None)

    def is_of(self, value: object) -> bool:
        if self.weak:
            return self.weak() is value
        return self.kind is type(value) and self.address == address_of(value)


class WriteHooks:
    """`before` and `after` get the writer's frame."""

    def __init__(self, before: Callable[[FrameType], None], after: Callable[[FrameType], None]) -> None:
        self.writing: set[int] = set()  # threads between the start of `before` and the end of `after`
        self.agent_has_written = False
        self._before, self._after = before, after
        self._hooks: dict[type, _ClassHook] = {}

    def listen_to(self, targets: Iterable[Target]) -> None:
        by_kind: dict[type, list[Target]] = {}
        for target in targets:
            by_kind.setdefault(target.kind, []).append(target)
        for kind in self.displaced():
            self._hooks.pop(kind).remove()
        for kind, own in by_kind.items():
            if kind not in self._hooks:
                self._hooks[kind] = _ClassHook(kind, self.write)
            self._hooks[kind].aim(own)
        for kind in self._hooks.keys() - by_kind.keys():
            self._hooks.pop(kind).remove()

    def displaced(self) -> list[type]:
        """Classes that have been given another `__setattr__`, as one is when cloudpickle loads it."""
        return [kind for kind in self._hooks if type(vars(kind).get("__setattr__")) is not _Method]

    def look_before(self, writer: FrameType) -> None:
        if get_ident() not in self.writing and get_ident() not in in_agent:
            self._before(writer)

    def write(self, writer: FrameType | None, *call: Any, has_looked: bool = False) -> object:
        """Makes that call between `before` and `after`."""
        ident = get_ident()
        if ident in self.writing or not writer:  # a setter's own writes belong to the line that called it
            return as_game(*call)
        if ident in in_agent:
            self.agent_has_written = True
            return as_game(*call)
        try:
            self.writing.add(ident)
            if not has_looked:
                self._before(writer)
            try:
                return as_game(*call)
            finally:  # a setter may raise after it has written
                self._after(writer)
        finally:
            self.writing.discard(ident)


class _Method(Hidden):
    """Each object that is not watched gets the method that it had, and so does the class."""

    def __init__(self, kind: Any, name: str, write: Callable[..., object]) -> None:
        super().__init__(vars(kind).get(name, MISSING))
        self._kind, self._name, self._write = kind, name, write
        self._bind = _binder(class_attribute(kind, name))
        self.aim([])

    def aim(self, targets: list[Target]) -> None:
        """It does not touch the class, since each change to a class slows the code that uses it."""
        weak = targets[0].weak if targets else None
        self._others = {each.address for each in targets if not weak or each.address != targets[0].address}
        self._first = weak or NoneType  # a weak reference is the quickest way to know one object

    def __get__(self, target: Any, kind: Any = None) -> Any:
        if kind is self._kind and target is not None:
            if target is not self._first() and not self._others:
                return self._bind(target, kind)
            method = self._bind(target, kind)
        elif self.below is not MISSING:
            method = _binder(self.below)(target, kind)
        else:  # a subclass may have other parents than ours has
            method = getattr(super(self._kind, kind if target is None else target), self._name)
        if target is self._first() or (self._others and address_of(target) in self._others):
            return method if target is None else partial(self._hear, method)
        return method

    def _hear(self, method: Any, *arguments: object) -> None:
        try:
            self._write(sys._getframe().f_back, method, *arguments)
        except BaseException as error:
            hide_our_frames(error)
            raise


def _binder(method: Any) -> Callable[[Any, Any], Any]:
    get = class_attribute(type(method), "__get__")
    return (lambda target, kind: method) if get is MISSING else get.__get__(method)


class _ClassHook:
    def __init__(self, kind: type, write: Callable[..., object]) -> None:
        self._patcher = Patcher()
        self._methods = {name: _Method(kind, name, write) for name in ("__setattr__", "__delattr__")}
        hide_methods(kind, self._patcher)
        for name, method in self._methods.items():
            self._patcher.replace(kind, name, method)

    def aim(self, targets: list[Target]) -> None:
        for method in self._methods.values():
            method.aim(targets)

    def remove(self) -> None:
        self.aim([])  # a subclass's hook may go on calling ours
        self._patcher.undo()
