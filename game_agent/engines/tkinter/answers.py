"""Keeps what we do to Tk's windows and timers out of the answers that the game gets."""

from typing import Any

from ..kit import EngineServices, as_game, passing_errors
from .interpreters import OURS, Call, head_of, words_of
from .timers import Timers

_LISTINGS = (("winfo", "children"), ("place", "slaves"), ("place", "content"), ("image", "names"))
_FOCUS = (("focus", ""), ("focus", "-displayof"))
_POINTER: dict[tuple[str, str], Any] = {
    ("winfo", "pointerx"): 0,
    ("winfo", "pointery"): 1,
    ("winfo", "pointerxy"): slice(2),
}


class Answers:
    def __init__(self, tkinter: Any, services: EngineServices, timers: Timers) -> None:
        self._timers = timers
        self.covered = ""  # the widget below the overlay, if there is one
        self.focus: dict[object, str] = {}  # by interpreter, from a stop until the user is back
        self.pointer: dict[object, Any] = {}  # by interpreter, from a stop until the game runs freely
        kind = tkinter._tkinter.TkappType
        services.patcher.stand_in(kind, "call", passing_errors(kind.call, self._call))

    def _call(self, call: Call, tk: Any, /, *args: Any) -> Any:
        if args and type(args[0]) is str and args[0] == "after" and head_of(args)[1] in ("cancel", "info"):
            return self._ask_of_timers(call, tk, args)
        result = as_game(call, tk, *args)
        if not (self.covered or self.pointer):
            return result
        head = head_of(args)
        if head in _POINTER and self.pointer.get(tk):
            return self.pointer[tk][_POINTER[head]]
        if head[0] == "bindtags" and words_of(args)[2:] in ((), (None,)):
            return tuple(each for each in tk.splitlist(result) if not str(each).startswith(OURS))
        if head in _LISTINGS:  # Tkinter raises KeyError for a widget that it has not made
            return tuple(each for each in tk.splitlist(result) if OURS not in str(each)) or ""
        if head == ("winfo", "containing") and OURS in str(result):
            return self.covered
        if head in _FOCUS and not str(result) and self.focus.get(tk):
            return call(tk, "focus", "-lastfor", self.focus[tk])
        return result

    def _ask_of_timers(self, call: Call, tk: Any, args: tuple[Any, ...]) -> Any:
        """Tcl has another name for one that has been set again."""
        if args[2:] in ((), (None,)):
            return self._timers.as_known(tk, tk.splitlist(as_game(call, tk, *args))) or ""
        return as_game(call, tk, *args[:2], self._timers.real_name(tk, args[2]), *args[3:])
