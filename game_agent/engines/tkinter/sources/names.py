"""The names of Python's commands in Tcl, by which a replay finds what the recorded run was called at."""

import sys
from collections import Counter
from collections.abc import Callable
from threading import get_ident
from types import FrameType
from typing import Any
from zlib import crc32

from ...kit import gate, read_locals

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
        text = f"{gate.lanes[get_ident()].number} {_describe(function)}"
        family = crc32(text.encode(errors="replace")) % _FAMILIES
        self._counts[family] += 1
        return _FIRST + family * _MEMBERS + self._counts[family] % _MEMBERS

    def size_of_family(self, name: str) -> int:
        """How many it has had so far."""
        return self._counts[int(it) - _FIRST // _MEMBERS] if (it := family_of(name)).isdecimal() else 0


def purpose_of_new_command() -> str:
    """The event that Tkinter is binding it to, or the text of its button."""
    frame: FrameType | None = sys._getframe()
    while frame and str(frame.f_globals.get("__name__")).startswith(("hitstop.", "tkinter")):
        if frame.f_code.co_qualname == "Misc._bind":
            return str(read_locals(frame)["sequence"])
        if frame.f_code.co_qualname == "Misc._options":
            texts = map(read_locals(frame)["cnf"].get, ("text", "label"))
            return " ".join(text for text in texts if type(text) is str)
        frame = frame.f_back
    return ""


def family_of(name: str) -> str:
    return name[: len(str(_FIRST // _MEMBERS))]


def _describe(function: Callable[..., Any] | None, depth: int = 2) -> str:
    """Tkinter and turtle wrap the game's function in one of their own."""
    function = function.__func__ if type(function).__name__ == "method" else function  # type: ignore[union-attr]
    if function is None or type(function).__name__ != "function":
        return ""
    inner = []
    if depth and function.__module__ in ("tkinter", "turtle"):
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        inner = [_describe(cells[name].cell_contents, depth - 1) for name in ("func", "fun") if name in cells]
    return " ".join([function.__code__.co_qualname, *inner])
