"""An error that a reading has raised, as plain data and back."""

import sys
from typing import Any

from ....recording import values

_ATTRIBUTES = ("errno", "strerror", "filename", "filename2", "__notes__")


def save_error(error: BaseException) -> list[Any]:
    kind = type(error)
    attributes = {name: value for name in _ATTRIBUTES if (value := getattr(error, name, None)) is not None}
    return [
        kind.__module__,
        kind.__qualname__,
        [_plain(each) for each in error.args],
        {name: _plain(value) for name, value in (vars(error) | attributes).items()},
    ]


def load_error(data: list[Any]) -> BaseException:
    """Raises LookupError. It imports nothing, and runs no constructor of the error's own."""
    module, name, args, attributes = data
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


def _plain(value: object) -> object:
    try:
        values.pack(value)
    except (TypeError, ValueError):
        return str(value)
    return value
