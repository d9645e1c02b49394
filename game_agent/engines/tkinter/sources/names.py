"""The names of Python's commands in Tcl, by which a replay finds what the recorded run was called at."""

from collections import Counter
from threading import get_ident
from typing import Any
from zlib import crc32

from ...kit import gate

_FIRST, _FAMILIES, _MEMBERS = 10**18, 10**6, 10**9  # above every address


class Names:
    """Tkinter begins each with an address. In its place comes a count among functions of the same name.

    So a replay has the same names, and edited code has them for the functions that it has kept.
    """

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()

    def number(self, wrapper: Any) -> int:
        if not gate.is_outermost or gate.is_aside:
            return id(wrapper)
        function = getattr(getattr(wrapper, "__self__", None), "func", None)
        names = " ".join(it.__code__.co_qualname if it else "" for it in functions_in(function))
        text = f"{gate.lanes[get_ident()].number} {names}"
        family = crc32(text.encode(errors="replace")) % _FAMILIES
        self._counts[family] += 1
        return _FIRST + family * _MEMBERS + self._counts[family] % _MEMBERS

    def size_of_family(self, name: str) -> int:
        """How many it has had so far."""
        return self._counts[int(it) - _FIRST // _MEMBERS] if (it := family_of(name)).isdecimal() else 0


def family_of(name: str) -> str:
    return name[: len(str(_FIRST // _MEMBERS))]


def functions_in(function: Any, depth: int = 2) -> list[Any]:
    """Tkinter and turtle wrap the game's function in one of their own. Any other callable is None."""
    function = function.__func__ if type(function).__name__ == "method" else function
    if type(function).__name__ != "function":
        return [None]
    found = [function]
    if depth and function.__module__ in ("tkinter", "turtle"):
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        for name in ("func", "fun"):
            found += functions_in(cells[name].cell_contents, depth - 1) if name in cells else ()
    return found
