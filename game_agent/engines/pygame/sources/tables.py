"""Declaring the many calls that take and give plain values."""

import operator
from collections.abc import Callable, Mapping
from types import ClassMethodDescriptorType, SimpleNamespace
from typing import Any

from ...kit import Source, gate

Call = Callable[..., Any]


def declare_getters(owner: Any, label: str, *names: str, **details: Any) -> None:
    """Where a recording has nothing, each gives its last answer, or else the dummy driver's."""
    for name in names:
        gate.declare(owner, name, Source(f"pygame.{label}.{name}", **details))


def declare_commands(owner: Any, label: str, results: Mapping[str, object], **details: Any) -> None:
    """A replay never makes these calls. Where a recording has nothing, each gives its value in `results`."""
    for name, result in results.items():
        gate.declare(owner, name, Source(f"pygame.{label}.{name}", spare=_always(result), **details))


def declare_property(kind: type, name: str, source: Source, write: Call | None = None) -> None:
    if plain := vars(kind).get(name):
        read = gate.through(source, lambda instance: plain.__get__(instance))
        gate.patcher.replace(kind, name, property(read, write or plain.__set__, doc=plain.__doc__))


def declare_factory(kind: type, name: str, source: Source) -> None:
    """For a class method or a static one."""
    if isinstance(method := vars(kind).get(name), classmethod | ClassMethodDescriptorType):
        gate.patcher.replace(kind, name, _ClassMethod(source, method))
    elif plain := getattr(kind, name, None):
        gate.patcher.replace(kind, name, staticmethod(gate.through(source, plain)))


class _ClassMethod:
    """It is bound to whichever subclass is asked, which the source does not get as an argument."""

    def __init__(self, source: Source, plain: Any) -> None:
        self._source, self._plain = source, plain

    def __get__(self, instance: object, kind: type | None = None) -> Call:
        return gate.through(self._source, self._plain.__get__(instance, kind))


def as_it_is(module: Any) -> Any:
    """For later calls of ours. A game may put functions of its own in pygame's modules."""
    return SimpleNamespace(**vars(module))


def arguments(*args: object, **kwargs: object) -> object:
    """As plain data, which tells one question from another."""
    return _plain((*args, *kwargs.items()))


def _plain(value: Any) -> object:
    if value is None or type(value) in (int, bool, str, bytes):
        return value
    if type(value) in (tuple, list):
        return tuple(map(_plain, value))
    return int(operator.index(value)) if hasattr(value, "__index__") else None


def _always(result: object) -> Call:
    return lambda *args, **kwargs: result
