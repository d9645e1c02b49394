"""Doors in Panda's native classes, where a method has two spellings and often a property too."""

from collections.abc import Callable
from typing import Any

from ...kit import Source, gate

Call = Callable[..., Any]


def spellings(name: str) -> set[str]:
    first, *rest = name.split("_")
    return {name, first + "".join(word.capitalize() for word in rest)}


def declare(kind: type, name: str, source: Source) -> None:
    for each in spellings(name):
        gate.declare(kind, each, source)


def declare_property(
    kind: type, name: str, *, getter: Source | None = None, setter: Source | None = None
) -> None:
    plain = getattr(kind, name)
    get, put = plain.__get__, plain.__set__
    get, put = gate.through(getter, get) if getter else get, gate.through(setter, put) if setter else put
    gate.patcher.replace(kind, name, property(get, put, plain.__delete__, plain.__doc__))


def declare_getter(kind: type, name: str, **details: Any) -> None:
    """Both the method `get_NAME` and the property."""
    source = Source(f"{kind.__name__}.{name}", **details)
    declare(kind, f"get_{name}", source)
    declare_property(kind, name, getter=source)


def declare_texts(kind: type, **details: Any) -> None:
    """For a class whose objects are stand-ins in a replay, and would describe themselves as that."""
    for name in ("__repr__", "__str__"):
        gate.declare(kind, name, Source(f"{kind.__name__}.{name}", **details))


def wrap(kind: type, name: str, around: Call) -> None:
    for each in spellings(name):
        gate.patcher.wrap(kind, each, around)


def is_recorded() -> bool:
    """Whether `gate.read` would have a place in the order, here and now."""
    return bool(gate.lane_behind(None))


def is_test() -> bool:
    return bool(gate.tape and gate.tape.is_test)


def give_up(why: str) -> None:
    if tape := gate.tape:
        tape.give_up(why)


def nothing(*args: object, **kwargs: object) -> None:
    """The call of a reading whose `save` does the looking, so that a fault there ends only the recording."""


def just_call(last: object, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    return call(*args, **kwargs)
