"""A request's arguments, each checked as it is read."""

from typing import Any, TypeVar

from ..errors import CommandError
from .framing import Json

_Value = TypeVar("_Value", str, int, bool, list[Any], Json)
_NOUNS = {str: "a string", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}
_MOST = 2**31 - 1


class Arguments:
    """An argument with no default is required. Null counts as left out."""

    def __init__(self, values: Json) -> None:
        self.values = values

    def __contains__(self, name: str) -> bool:
        return self.values.get(name) is not None

    def text(self, name: str, default: str | None = None) -> str:
        return self._get(name, str, default)

    def flag(self, name: str, default: bool = False) -> bool:
        return self._get(name, bool, default)

    def number(self, name: str, default: int | None = None, most: int = _MOST) -> int:
        if not 0 <= (number := self._get(name, int, default)) <= most:
            raise CommandError(f"{name} must be from 0 to {most}, not {number}")
        return number

    def part(self, name: str) -> "Arguments":
        return Arguments(self._get(name, dict, {}))

    def parts(self, name: str) -> list["Arguments"]:
        return [Arguments(each) for each in self.items(name, dict)]

    def items(self, name: str, kind: type[_Value]) -> list[_Value]:
        return [_checked(f"each of {name}", each, kind) for each in self._get(name, list, [])]

    def _get(self, name: str, kind: type[_Value], default: _Value | None) -> _Value:
        if name in self:
            return _checked(name, self.values[name], kind)
        if default is None:
            raise CommandError(f"{name} is missing")
        return default


def _checked(name: str, value: Any, kind: type[_Value]) -> _Value:
    if type(value) is not kind:
        raise CommandError(f"{name} must be {_NOUNS[kind]}")
    return value
