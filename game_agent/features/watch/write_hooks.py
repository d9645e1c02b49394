"""Hears of attribute writes to chosen objects, through their class. The objects are untouched."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from operator import attrgetter, getitem
from threading import get_ident
from types import FrameType, ModuleType, NoneType
from typing import Any, NamedTuple
from weakref import ref

from ...inspection.attributes import MISSING, class_attribute, is_a
from ...runtime.cpython.objects import IMMUTABLE_TYPE
from ...runtime.limits import explain
from ...runtime.patcher import Patcher
from ...runtime.threads import in_agent
from ...tracing.arrays import is_array

_HEAP_TYPE = 1 << 9
address_of = object.__hash__  # `id` raises an audit event, which would cost more than all the rest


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
        with suppress(TypeError):
            return cls(type(value), address_of(value), ref(value))
        return cls(type(value), address_of(value), None)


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
                self._hooks[kind] = _ClassHook(kind, self._write)
            self._hooks[kind].aim(own)
        for kind in self._hooks.keys() - by_kind.keys():
            self._hooks.pop(kind).remove()

    def displaced(self) -> list[type]:
        """Classes that have been given another `__setattr__`, as one is when cloudpickle loads it."""
        return [kind for kind in self._hooks if type(vars(kind).get("__setattr__")) is not _Method]

    def _write(self, writer: FrameType | None, method: Any, *arguments: object) -> None:
        ident = get_ident()
        if ident in self.writing or not writer:  # a setter's own writes belong to the line that called it
            method(*arguments)
        elif ident in in_agent:
            self.agent_has_written = True
            method(*arguments)
        else:
            try:
                self.writing.add(ident)
                self._before(writer)
                try:
                    method(*arguments)
                finally:  # a setter may raise after it has written
                    self._after(writer)
            finally:
                self.writing.discard(ident)


class _Method(property):
    """A method that is pickled as the one that it hides: cloudpickle and dill save a class's attributes."""

    __call__ = property(attrgetter("function"))

    def __init__(self, function: Callable[..., None], hidden: object) -> None:
        super().__init__(function.__get__)  # binds in C
        self.function, self._hidden = function, hidden

    def __reduce__(self) -> tuple[object, ...]:
        explain(
            "the game has saved a watched class, which now names its `__setattr__`: "
            "it loads as ever, but its bytes differ, so a replay may depart there"
        )
        return getitem, ((self._hidden,), 0)


class _ClassHook:
    """Aiming it does not touch the class, since each change to a class slows the code that uses it."""

    def __init__(self, kind: Any, write: Callable[..., None]) -> None:
        own = {name: vars(kind).get(name, MISSING) for name in ("__setattr__", "__delattr__")}
        plain = class_attribute(kind, "__setattr__")
        first: Callable[[], object] = NoneType  # a weak reference is the quickest way to know one object
        others: set[int] = set()

        def aim(targets: list[Target]) -> None:
            nonlocal first, others
            weak = targets[0].weak if targets else None
            addresses = {each.address for each in targets if not weak or each.address != targets[0].address}
            first, others = weak or NoneType, addresses

        def __setattr__(target: object, key: str, value: object, /) -> None:
            if (
                type(target) is kind
                and target is not first()
                and not (others and address_of(target) in others)
            ):
                return plain(target, key, value)  # type: ignore[no-any-return]
            return pass_on(target, "__setattr__", key, value)

        def __delattr__(target: object, key: str, /) -> None:
            pass_on(target, "__delattr__", key)

        def pass_on(target: object, name: str, *arguments: object) -> None:
            # A subclass may have other parents than ours has.
            method = getattr(super(kind, target), name) if own[name] is MISSING else own[name].__get__(target)
            if target is first() or address_of(target) in others:
                write(sys._getframe(1).f_back, method, *arguments)
            else:
                method(*arguments)

        self.aim = aim
        self._patcher = Patcher()
        for name, hook in (("__setattr__", __setattr__), ("__delattr__", __delattr__)):
            self._patcher.replace(kind, name, _Method(hook, class_attribute(kind, name)))

    def remove(self) -> None:
        self.aim([])  # a subclass's hook may go on calling ours
        self._patcher.undo()
