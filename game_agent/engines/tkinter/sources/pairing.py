"""Which of today's callbacks a recorded call is for. An edit that adds or moves one renames the others."""

import sys
from string import digits
from types import CodeType, FrameType
from typing import Any, NamedTuple
from zlib import crc32

from ...kit import explain, read_locals
from ..commands import Command, Traits
from .names import functions_in

_PLAIN = (str, int, float, bool, type(None))
_UNSURE = (
    "today's code has other Tk callbacks named {} than the recorded run, and neither their widgets nor their "
    "code tell them apart for sure, so input may go to the wrong one; "
    "functions with names of their own avoid that"
)
_OTHER_TIMERS = (
    "today's code sets other timers of {} than the recorded run; until the recording ends they fire when "
    "the recorded ones did, and the rest not at all"
)


class Recorded(NamedTuple):
    name: str
    traits: Traits
    growth: int  # how many more of that family today's code has made so far


def traits_of_new(command: Command) -> Traits:
    wrapper = getattr(command.function, "__self__", None)
    function = functions_in(getattr(wrapper, "func", None))[-1]
    code = _digest(function.__code__) if function else 0
    if command.timer:
        return Traits("", 0, code)
    purpose, place = _binding()
    values = [it for it in function.__defaults__ or () if type(it) in _PLAIN] if function else []
    return Traits(purpose, _crc(place), _crc((code, values)))


def _binding() -> tuple[str, object]:
    """The event that Tkinter is binding it to or the text of its button, and the widget."""
    frame: FrameType | None = sys._getframe()
    while frame and str(frame.f_globals.get("__name__")).startswith(("hitstop.", "tkinter")):
        if frame.f_code.co_qualname == "Misc._bind":
            names = read_locals(frame)
            return str(names["sequence"]), [it for it in names["what"] if type(it) in _PLAIN]
        if frame.f_code.co_qualname == "Misc._options":
            names = read_locals(frame)
            texts = map(names["cnf"].get, ("text", "label"))
            return " ".join(text for text in texts if type(text) is str), names["self"]._w
        frame = frame.f_back
    return "", None


def _digest(code: CodeType) -> int:
    return _crc((code.co_names, [it for it in code.co_consts if type(it) in _PLAIN]))


def _crc(plain: Any) -> int:
    return crc32(ascii(plain).encode())


def tell_of_guess(command: Command) -> None:
    explain((_OTHER_TIMERS if command.timer else _UNSURE).format(command.name.lstrip(digits)))


def pair(recorded: Recorded, family: list[Command]) -> Command | None:
    """None if today's code has dropped it. The user is told of a guess."""
    name, (purpose, place, code), growth = recorded
    family = sorted(family, key=lambda it: it.name != name)
    has_namesake = bool(family) and family[0].name == name
    if not (growth or has_namesake):  # as when its timer was cancelled
        return None
    if not (alike := [it for it in family if it.traits.purpose == purpose]):
        return None if growth else family[0]
    if exact := [it for it in alike if it.traits == recorded.traits]:
        if growth and len(exact) > 1:
            tell_of_guess(alike[0])
        return exact[0]
    in_place = [it for it in alike if it.traits.place == place]
    with_code = [it for it in alike if it.traits.code == code]
    is_edited = not (growth or with_code) and (in_place or alike)[0].name == name
    is_alone = len(alike) == 1 and (growth == 0 or alike[0].timer or (growth > 0 and bool(with_code)))
    if not (is_edited or is_alone):
        tell_of_guess(alike[0])
    if best := (with_code or in_place) if growth else (in_place or with_code):
        return best[0]
    is_dropped = growth < 0 and code is not None and not is_alone
    return None if is_dropped else alike[0]
