"""Kinds of source that many of Python's modules have in common."""

import errno
import zlib
from collections.abc import Callable
from typing import Any, NoReturn

from ..gate import gate
from ..source import Call, Nature, Source

_MOST_CHECKED_BYTES = 1 << 16  # of one call: a large buffer is offered again after each piece


def after_library(name: str, listener: Callable[[Any], object]) -> None:
    """The game may have a `platform.py` or a `signal.py` of its own."""

    def tell(module: Any) -> None:
        if module and not gate.callers.is_games(vars(module)):
            listener(module)

    gate.patcher.after_import(name, tell)


def declare_all(owner: Any, label: str, names: str, nature: Nature = Nature.STATE, **details: Any) -> None:
    for name in names.split():
        gate.declare(owner, name, Source(f"{label}.{name}", nature, **details))


def declare_facts(owner: Any, label: str, names: str, **details: Any) -> None:
    declare_all(owner, label, names, key=_arguments, **details)


def declare_chores(owner: Any, label: str, names: str) -> None:
    """A library tidies up at times that the collector decides. A replay has nothing to tidy."""
    declare_all(owner, label, names, key=nothing, save=nothing, spare=nothing, look=nothing)


def declare_limit(owner: Any, name: str, why: str) -> None:
    """A call of it ends the recording."""

    def call(plain: Call, /, *args: Any, **kwargs: Any) -> Any:
        if gate.tape:
            gate.tape.give_up(why)
        return plain(*args, **kwargs)

    if hasattr(owner, name):
        gate.patcher.wrap(owner, name, call)


def noted(name: str, read: Callable[[], Any], *, is_inherited: bool = False) -> Any:
    """A fact of the whole run. None in a replay whose recording ends before it.

    A retry takes one that `is_inherited` from the recording that it catches up on.
    """
    if not (tape := gate.tape):
        return None
    if tape.is_replay:
        return next(iter(tape.notes(name)), None)
    older = gate.retry.feeder.notes(name) if is_inherited and gate.retry and gate.is_catching_up else []
    tape.note(name, value := older[0] if older else read())
    return value


def as_struct(kind: Any) -> dict[str, Any]:
    """`save` and `load` for a result like `os.times()`: a tuple with named fields, or None."""
    return {
        "save": lambda result, /, *args, **kwargs: result and result.__reduce__()[1],
        "load": lambda data, /, *args, **kwargs: data and kind(*data),
    }


def as_set() -> dict[str, Any]:
    """`save` and `load` for a set of numbers."""
    return {"save": lambda numbers, *_: sorted(numbers), "load": lambda numbers, *_: set(numbers)}


def nothing(*args: object, **kwargs: object) -> None:
    return None


def no_answer(*args: object, **kwargs: object) -> NoReturn:
    """The `spare` of a source that would wait, or ask another machine."""
    raise OSError(errno.ENODATA, "the recording has no answer to this call")


def pretend(result: Call = nothing) -> Call:
    """The `spare` of a harmless step in an effect. Edited code may send other data, and a test goes on."""

    def spare(last: object, call: Call, /, *args: Any, **kwargs: Any) -> Any:
        if gate.is_fed and not gate.is_aside:
            return result(*args, **kwargs)
        raise OSError(errno.EPERM, "a replay has no effect, so it sends nothing")

    return spare


def all_of_it(channel: object, data: Any, /, *args: object, **kwargs: object) -> int:
    """What a `send` or a `write` returns."""
    return memoryview(data).nbytes


def about_data(channel: object = None, data: object = None, *args: object, **kwargs: object) -> str:
    """The `about` of a `send` or a `write`."""
    return checksum(data)


def checksum(data: Any) -> str:
    """For `about`. Empty for what is no run of bytes, which the call itself refuses."""
    try:
        with memoryview(data) as given, given.cast("B") as view:
            return f"{len(view)} bytes, sum {zlib.crc32(view[:_MOST_CHECKED_BYTES]):08x}"
    except (TypeError, ValueError):
        return ""


def filled(buffers: Any, count: int) -> bytes:
    """What a call has read into them."""
    data = b""
    for each in buffers:
        data += memoryview(each).cast("B")[: count - len(data)]
    return data


def fill(buffers: Any, data: bytes) -> int:
    rest = memoryview(data)
    for each in buffers:
        view = memoryview(each).cast("B")
        piece, rest = rest[: len(view)], rest[len(view) :]
        view[: len(piece)] = piece
    if rest and gate.tape:
        gate.tape.give_up(f"the recorded run read {len(data)} bytes here, and the replay has less room")
    return len(data)


def _arguments(*args: object, **kwargs: object) -> str:
    return repr([*args, *kwargs.items()])
