"""Keeps what we do to Tk's windows and timers out of the answers that the game gets."""

from typing import Any

from ..kit import EngineServices, as_game, passing_errors
from .interpreters import OURS, Call, head_of
from .timers import Timers

_LISTINGS = (("winfo", "children"), ("place", "slaves"), ("place", "content"), ("image", "names"))
_FOCUS = (("focus", ""), ("focus", "-displayof"))


class Answers:
    def __init__(self, tkinter: Any, services: EngineServices, timers: Timers) -> None:
        self._timers = timers
        self.covered = ""  # the widget below the overlay, if there is one
        self.focus: dict[object, str] = {}  # by interpreter, from a stop until the user is back
        kind = tkinter._tkinter.TkappType
        services.patcher.stand_in(kind, "call", passing_errors(kind.call, self._call))

    def _call(self, call: Call, tk: Any, /, *args: Any) -> Any:
        if len(args) == 3 and type(args[0]) is str and args[0] == "after" and args[1] in ("cancel", "info"):
            args = *args[:2], self._timers.real_name(tk, args[2])
        result = as_game(call, tk, *args)
        if not (self.covered or self.focus):
            return result
        head = head_of(args)
        if head in _LISTINGS:  # Tkinter raises KeyError for a widget that it has not made
            return tuple(each for each in tk.splitlist(result) if OURS not in str(each)) or ""
        if head == ("winfo", "containing") and OURS in str(result):
            return self.covered
        if head in _FOCUS and not str(result) and self.focus.get(tk):
            return call(tk, "focus", "-lastfor", self.focus[tk])
        return result
