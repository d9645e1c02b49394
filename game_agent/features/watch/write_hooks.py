"""Hears of attribute writes to chosen objects, through their class. The objects are untouched."""

import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from threading import get_ident
from types import FrameType, ModuleType, NoneType
from typing import Any, NamedTuple
from weakref import ref

from ...inspection.attributes import MISSING, address_of, class_attribute, is_a
from ...runtime.cpython.objects import IMMUTABLE_TYPE
from ...runtime.faults import as_game
from ...runtime.hidden_methods import Hidden, hide_methods
from ...runtime.hooks import Hook
from ...runtime.patcher import Patcher
from ...runtime.threads import hide_our_frames, in_agent
from ...tracing.arrays import is_array
from .statements import Sign
from .turn import Turn

_HEAP_TYPE = 1 << 9
Aim = tuple[int, Sign | None]  # of a write: its object's address, and its sign if a check has heard it
Around = Callable[..., None]  # makes a write, given the object, its bound method and that one's arguments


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
    home: tuple[Any, str] | None = None  # a namespace or a weak reference, and its plain name there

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

    def __init__(
        self,
        before: Callable[[FrameType], None],
        after: Callable[[FrameType], None],
        turn: Turn | None = None,
    ) -> None:
        # For checks to call, with the frame, the object, and who gets it or which attribute.
        self.lent: Hook[[FrameType, object, str]] = Hook()
        self.exposed: Hook[[FrameType, object, str]] = Hook()
        self.unleashed: Hook[[FrameType, str]] = Hook()  # code that may write to anything, at any time
        self.touched: Hook[[FrameType, int]] = Hook()  # the object at that address is about to change
        self.writing: dict[int, Aim] = {}  # threads between the start of `before` and the end of `after`
        self.changing: list[tuple[int, Aim]] = []  # those that have left it for the call of a `change`
        self.agent_has_written = False
        self._before, self._after, self._turn = before, after, turn
        self._hooks: dict[type, _ClassHook] = {}

    def listen_to(self, targets: Iterable[Target], whole: Mapping[type, Around] = {}) -> None:
        """`whole` has the classes of which each object counts, also one of a subclass."""
        by_kind: dict[type, list[Target]] = {kind: [] for kind in whole}
        for target in targets:
            by_kind.setdefault(target.kind, []).append(target)
        for kind in self.displaced():
            self._hooks.pop(kind).remove()
        for kind, own in by_kind.items():
            if kind not in self._hooks:
                self._hooks[kind] = _ClassHook(kind, self.write)
            self._hooks[kind].aim(own, whole.get(kind))
        for kind in self._hooks.keys() - by_kind.keys():
            self._hooks.pop(kind).remove()

    def displaced(self) -> list[type]:
        """Classes that have been given another `__setattr__`, as one is when cloudpickle loads it."""
        return [kind for kind in self._hooks if type(vars(kind).get("__setattr__")) is not _Method]

    def look_before(self, writer: FrameType) -> None:
        if get_ident() not in self.writing and get_ident() not in in_agent:
            self._before(writer)

    def look_after(self, writer: FrameType) -> None:
        if get_ident() not in self.writing and get_ident() not in in_agent:
            self._after(writer)

    def write(self, writer: FrameType | None, aim: Aim, *call: Any, has_looked: bool = False) -> object:
        """Makes that call between `before` and `after`."""
        ident = get_ident()
        if ident in self.writing or not writer:  # a setter's own writes belong to the line that called it
            return as_game(*call)
        if ident in in_agent:
            self.agent_has_written = True
            return as_game(*call)
        try:
            self.writing[ident] = aim
            if not has_looked:
                self._before(writer)
            self.touched(writer, aim[0])
            if self._turn:
                self._turn.take(writer)
            try:
                return as_game(*call)
            finally:  # a setter may raise after it has written
                self._after(writer)
        finally:
            self.writing.pop(ident, None)
            self.end_turn()

    def end_turn(self) -> None:
        """`after` calls it before it runs a condition or stops."""
        if self._turn:
            self._turn.leave()

    def change(self, writer: FrameType, aim: Aim, call: Callable[[], object]) -> object:
        """For a call such as `sort`. It may call the game, whose writes then have their own lines."""
        if get_ident() in self.writing or get_ident() in in_agent:
            return self.write(writer, aim, call)
        return self.write(writer, aim, self._let_in, aim, call)

    def _let_in(self, aim: Aim, call: Callable[[], object]) -> object:
        self.changing.append(entry := (get_ident(), aim))
        try:
            del self.writing[get_ident()]
            return as_game(call)
        finally:
            self.writing[get_ident()] = aim
            self.changing.remove(entry)

    def unfinished(self) -> list[Aim]:
        """The writes whose `after` is still to come, but for this thread's innermost."""
        writes = [*self.changing, *self.writing.copy().items(), *self.changing]  # one may move between them
        own = get_ident(), self.writing.get(get_ident())
        return [aim for ident, aim in writes if (ident, aim) != own]


class _Method(Hidden):
    """Each object that is not watched gets the method that it had, and so does the class."""

    def __init__(self, kind: Any, name: str, write: Callable[..., object]) -> None:
        super().__init__(vars(kind).get(name, MISSING))
        self._kind, self._name, self._write = kind, name, write
        self._bind = binder(class_attribute(kind, name))
        self.aim([])

    def aim(self, targets: list[Target], around: Around | None = None) -> None:
        """It does not touch the class, since each change to a class slows the code that uses it."""
        weak = targets[0].weak if targets else None
        self._others = {each.address for each in targets if not weak or each.address != targets[0].address}
        self._first = weak or NoneType  # a weak reference is the quickest way to know one object
        self._around, self._has_more = around, bool(around or self._others)

    def __get__(self, target: Any, kind: Any = None) -> Any:
        if kind is self._kind and target is not None:
            if target is not self._first() and not self._has_more:
                return self._bind(target, kind)
            method = self._bind(target, kind)
        elif self.below is not MISSING:
            method = binder(self.below)(target, kind)
        else:  # a subclass may have other parents than ours has
            method = getattr(super(self._kind, kind if target is None else target), self._name)
        if (around := self._around) and target is not None:
            method = partial(around, target, method)
        if target is self._first() or (self._others and address_of(target) in self._others):
            return method if target is None else partial(self._hear, address_of(target), method)
        return method

    def _hear(self, address: int, method: Any, *arguments: object) -> None:
        try:
            self._write(sys._getframe().f_back, (address, None), method, *arguments)
        except BaseException as error:
            hide_our_frames(error)
            raise


def binder(method: Any) -> Callable[[Any, Any], Any]:
    get = class_attribute(type(method), "__get__")
    return (lambda target, kind: method) if get is MISSING else get.__get__(method)


class _ClassHook:
    def __init__(self, kind: type, write: Callable[..., object]) -> None:
        self._patcher = Patcher()
        self._methods = {name: _Method(kind, name, write) for name in ("__setattr__", "__delattr__")}
        hide_methods(kind, self._patcher)
        for name, method in self._methods.items():
            self._patcher.replace(kind, name, method)

    def aim(self, targets: list[Target], around: Around | None = None) -> None:
        for method in self._methods.values():
            method.aim(targets, around)

    def remove(self) -> None:
        self.aim([])  # a subclass's hook may go on calling ours
        self._patcher.undo()
