"""Dataclasses to msgpack's plain values and back, checked against their annotations."""

import dataclasses
import types
import typing
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any

from .errors import PeerError

Reader = Callable[[Any], Any]


def to_plain(record: Any) -> dict[str, Any]:
    """Fields at their default stay off the wire. `vars` would leave each record a dict for the collector."""
    kind: type = type(record)
    return {
        name: value for name, usual in _defaults(kind).items() if usual != (value := getattr(record, name))
    }


def from_plain(kind: type, value: Any) -> Any:
    """Unknown keys are ignored, so a field can be added without a new protocol version."""
    if type(value) is not dict:
        raise PeerError(f"{kind.__name__} must be a map")
    readers = _field_readers(kind)
    try:
        return kind(**{name: readers[name](item) for name, item in value.items() if name in readers})
    except TypeError as error:
        raise PeerError(f"{kind.__name__} lacks a field: {error}") from error


@cache
def _defaults(kind: type) -> dict[str, Any]:
    return {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(kind)
    }


@cache
def _field_readers(kind: type) -> dict[str, Reader]:
    hints = typing.get_type_hints(kind)
    return {field.name: _reader(hints[field.name]) for field in dataclasses.fields(kind)}


def _reader(hint: Any) -> Reader:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return lambda value: from_plain(hint, value)
    if isinstance(hint, type) and issubclass(hint, Enum):
        return _member_reader(hint)
    if origin in (types.UnionType, typing.Union):  # only `X | None`
        present = _reader(arguments[0])
        return lambda value: None if value is None else present(value)
    if origin is list:
        item, as_list = _reader(arguments[0]), _exactly(list)
        return lambda value: [item(each) for each in as_list(value)]
    if origin is tuple:
        return _tuple_reader([_reader(argument) for argument in arguments])
    if origin is dict:
        key, item, as_dict = _reader(arguments[0]), _reader(arguments[1]), _exactly(dict)
        return lambda value: {key(name): item(each) for name, each in as_dict(value).items()}
    return _exactly(float, int) if hint is float else _exactly(hint)


def _member_reader(kind: type[Enum]) -> Reader:
    def read(value: Any) -> Enum:
        try:
            return kind(value)
        except ValueError:
            raise PeerError(f"expected a {kind.__name__}") from None

    return read


def _tuple_reader(items: list[Reader]) -> Reader:
    def read(value: Any) -> tuple[Any, ...]:
        if type(value) is not list or len(value) != len(items):
            raise PeerError(f"expected a list of {len(items)}")
        return tuple([item(each) for item, each in zip(items, value, strict=True)])

    return read


def _exactly(*kinds: type) -> Reader:
    def read(value: Any) -> Any:
        if type(value) not in kinds:
            raise PeerError(f"expected {kinds[0].__name__}, not {type(value).__name__}")
        return value

    return read
