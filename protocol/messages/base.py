"""What every message shares."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import ClassVar, TypeVar, dataclass_transform


class Delivery(IntEnum):
    SEQUENCED = 1  # the newest wins: one still queued is replaced by the next with the same slot
    RELIABLE = 2


class Message:
    ID: ClassVar[int]
    DELIVERY: ClassVar[Delivery]

    @property
    def slot(self) -> Hashable:
        return None


@dataclass(frozen=True)
class Request(Message):
    """Gets exactly one reply with the same number: its own kind, `Done`, or `Failure`."""

    request: int = field(default=0, kw_only=True)


@dataclass(frozen=True)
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
        dataclass(frozen=True)(kind)
        return kind

    return register


@message(-210)
class Done(Reply):
    pass


@message(-211)
class Failure(Reply):
    message: str
