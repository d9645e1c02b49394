"""The game's Tcl interpreters, and our own way into each, which goes past the gate."""

import inspect
from collections.abc import Callable, Iterator
from threading import get_ident
from typing import Any

from ..kit import Patcher

Call = Callable[..., Any]
OURS = "hitstop_"  # how the names of our widgets, images, tags and commands begin
ALL_WIDGETS = """
    set all .
    for {set at 0} {$at < [llength $all]} {incr at} {lappend all {*}[winfo children [lindex $all $at]]}
"""


def words_of(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """`call` takes a command's words one by one, or as one tuple."""
    return args[0] if len(args) == 1 and type(args[0]) is tuple else args


def head_of(args: tuple[Any, ...]) -> tuple[str, str]:
    """The first two, as far as they are text."""
    words = words_of(args)
    first, second = words[:2] if len(words) > 1 else (*words, "", "")[:2]
    return first if type(first) is str else "", second if type(second) is str else ""


class Interpreter:
    def __init__(self, tk: Any, number: int, true: dict[str, Call], error: type[Exception]) -> None:
        self.tk, self.number = tk, number
        self.thread = get_ident()  # any other would have to wait for this one's `mainloop`
        self.is_exact = True  # in a replay: its canvases and variables are as the recorded run's were
        self.is_destroyed = False  # known only in a recorded game
        self._true, self._error = true, error

    @property
    def is_here(self) -> bool:
        return get_ident() == self.thread

    @property
    def has_window(self) -> bool:
        return self.is_here and self.ask("winfo", "exists", ".") is not None

    def method(self, name: str, /, *args: Any) -> Any:
        return self._true[name](self.tk, *args)

    def ask(self, *words: object) -> Any:
        """None where Tcl has an error, as for a widget that has gone."""
        try:
            result = self._true["call"](self.tk, *words)
        except self._error:
            return None
        return str(result) if hasattr(result, "typename") else result  # such an object is true even if empty

    def run(self, script: str, **variables: object) -> Any:
        """With variables of its own."""
        return self.ask("apply", (tuple(variables), script), *variables.values())

    def words(self, result: Any) -> list[str]:
        return [] if result is None else [str(each) for each in self.tk.splitlist(result)]


class Interpreters:
    def __init__(self) -> None:
        self._known: dict[object, Interpreter] = {}
        self._true: dict[str, Call] = {}
        self._error: type[Exception] = Exception

    def start(self, tkinter: Any, patcher: Patcher) -> None:
        kind = tkinter._tkinter.TkappType
        names = ("call", "createcommand", "createtimerhandler", "dooneevent", "mainloop", "willdispatch")
        self._true = {name: inspect.unwrap(getattr(kind, name)) for name in names}
        self._error = tkinter.TclError
        patcher.on_undo(self._known.clear)
        if (root := getattr(tkinter, "_default_root", None)) is not None:
            self.of(root.tk)

    def of(self, tk: Any) -> Interpreter:
        """A replay meets them in the same order."""
        if tk not in self._known:
            self._known[tk] = Interpreter(tk, len(self._known), self._true, self._error)
        return self._known[tk]

    @property
    def has_elsewhere(self) -> bool:
        """Whether another thread has one."""
        return any(not each.is_here for each in list(self._known.values()))

    def with_windows(self) -> Iterator[Interpreter]:
        """Those of this thread."""
        return (each for each in list(self._known.values()) if each.has_window)


interpreters = Interpreters()
