"""What every message shares."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import ClassVar, TypeVar, dataclass_transform


class Delivery(IntEnum):
    SEQUENCED = 1  # the newest wins: one still queued is replaced by the next with the same slot
    RELIABLE = 2


_Class = TypeVar("_Class", bound=type)


def _is_equal(one: object, other: object) -> bool:
    return type(one) is type(other) and vars(one) == vars(other)


def _describe(value: object) -> str:
    return f"{type(value).__name__}({', '.join(f'{name}={each!r}' for name, each in vars(value).items())})"


_SHARED = {
    "__eq__": _is_equal,
    "__hash__": lambda value: hash(tuple(vars(value).values())),
    "__repr__": _describe,
}


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def record(kind: _Class) -> _Class:
    """A dataclass that only mypy holds frozen. Generating six methods for each would slow every launch."""
    kind.__doc__ = kind.__doc__ or kind.__name__  # or `dataclass` takes time to make one up
    for name, method in _SHARED.items():
        setattr(kind, name, method)
    dataclass(eq=False, repr=False)(kind)
    return kind


class Message:
    ID: ClassVar[int]
    DELIVERY: ClassVar[Delivery]

    @property
    def slot(self) -> Hashable:
        return None


@record
class Request(Message):
    """Gets exactly one reply with the same number: its own kind, `Done`, or `Failure`."""

    request: int = field(default=0, kw_only=True)


@record
class Reply(Message):
    request: int = field(default=0, kw_only=True)


MESSAGE_TYPES: dict[int, type[Message]] = {}
_Kind = TypeVar("_Kind", bound=type[Message])


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def message(identifier: int, delivery: Delivery = Delivery.RELIABLE) -> Callable[[_Kind], _Kind]:
    def register(kind: _Kind) -> _Kind:
        if MESSAGE_TYPES.setdefault(identifier, kind) is not kind:
            raise ValueError(f"{kind.__name__} takes the id of {MESSAGE_TYPES[identifier].__name__}")
        kind.ID, kind.DELIVERY = identifier, delivery
        return record(kind)

    return register


@message(-210)
class Done(Reply):
    pass


@message(-211)
class Failure(Reply):
    message: str
