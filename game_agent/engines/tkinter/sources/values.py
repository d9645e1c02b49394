"""Tcl's results as plain data."""

from typing import Any


class TclObject(str):
    """In a replay, for `_tkinter.Tcl_Obj`, which only Tcl can make. Tcl takes it as its text."""

    typename = ""

    @property
    def string(self) -> str:
        return str(self)

    def __eq__(self, other: object) -> bool:
        return hasattr(other, "typename") and str(self) == str(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<{self.typename} object: {str(self)!r}>"

    __hash__ = None  # type: ignore[assignment]


def saved(value: Any) -> Any:
    if type(value) is str:
        return value
    if type(value) is tuple:
        return tuple(map(saved, value))
    return [value.typename, str(value)] if hasattr(value, "typename") else value


def loaded(data: Any) -> Any:
    if type(data) is tuple:
        return tuple(map(loaded, data))
    if type(data) is not list:
        return data
    value = TclObject(data[1])
    value.typename = data[0]
    return value
