"""An error that a reading has raised, as plain data and back."""

import sys
from typing import Any
from zlib import crc32

from ....recording import values

_ATTRIBUTES = ("errno", "strerror", "filename", "filename2", "winerror", "__notes__")
_OF_ARGUMENTS = ("TypeError", "ValueError", "OverflowError")


def save_error(error: BaseException, args: Any, kwargs: Any) -> list[Any]:
    kind = type(error)
    attributes = {name: value for name in _ATTRIBUTES if (value := getattr(error, name, None)) is not None}
    return [
        kind.__module__,
        kind.__qualname__,
        [_plain(each) for each in error.args],
        {name: _plain(value) for name, value in (vars(error) | attributes).items()},
        _digest_of(args, kwargs) if kind.__name__ in _OF_ARGUMENTS else None,
    ]


def load_error(data: list[Any]) -> BaseException:
    """Raises LookupError. It imports nothing, and runs no constructor of the error's own."""
    module, name, args, attributes = data[:4]
    kind: Any = sys.modules.get(module)
    for part in name.split("."):
        kind = getattr(kind, part, None)
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        raise LookupError(f"there is no error {module}.{name}")
    built_in = next(base for base in kind.__mro__ if base.__module__ == "builtins")
    error: BaseException = built_in.__new__(kind, *args)
    built_in.__init__(error, *args)  # type: ignore[misc]
    for attribute, value in attributes.items():
        setattr(error, attribute, value)
    return error


def blames_other_arguments(data: list[Any], args: Any, kwargs: Any) -> bool:
    """As when the recorded game slept for less than no time, and today's code does not."""
    return data[4:] not in ([], [None], [_digest_of(args, kwargs)])


def _digest_of(args: Any, kwargs: Any) -> int:
    given = (*args, *kwargs.values())
    return crc32(
        ascii(
            [hash(it) if type(it) in (int, float) and it == it else type(it).__name__ for it in given]
        ).encode()
    )


def _plain(value: object) -> object:
    try:
        values.pack(value)
    except (TypeError, ValueError):
        return str(value)
    return value
