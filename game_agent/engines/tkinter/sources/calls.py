"""Calls from Python into Tcl. All go through the methods of one native class."""

import marshal
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any
from zlib import crc32

from ...kit import NOTHING, Nature, Source, as_game, explain, gate, intercept
from ..interpreters import Call, Interpreter, head_of, interpreters, words_of
from .doors import is_played
from .fields import Fields
from .kinds import Kind, Kinds, serves_events
from .values import loaded, saved

CREATE, DRAW, TIMER, CALL = "tkinter.create", "tkinter.draw", "tkinter.after", "tkinter.call"
_VARIABLES = "getvar globalgetvar setvar globalsetvar unsetvar globalunsetvar"
_SCRIPTS = "eval evalfile record exprstring exprlong exprdouble exprboolean"
_PLAIN = frozenset((str, int, float))
_COMPARED = (
    "coords",
    "itemconfigure",
    "move",
    "create",
    "delete",
    "raise",
    "lower",
    "moveto",
    "scale",
    "put",
)
_QUESTIONS = ("cget", "configure")
_BY_POINTER = ("current", "-state", "-relief")
_WITH_TK = 5  # among the arguments of `create`


class Calls:
    def __init__(self, tkinter: Any) -> None:
        self.digest = 0  # of all that the game has drawn. A sum, because threads may draw in another order.
        self.for_later: deque[Call] = deque()  # what other threads have left to an interpreter's own
        self.postponed: dict[object, Call] = {}  # until a retry arrives
        self.arguments: dict[str, tuple[Any, ...]] = {}  # by command, of calls that may be to Python's own
        self.fields = Fields(self.postponed)
        self._error, self._kinds = tkinter.TclError, Kinds()
        self._users: set[str] = set()  # variables that the player can change through a widget
        self._has_mirror = True
        self._declare(tkinter._tkinter)

    def _declare(self, native: Any) -> None:
        kind, plain = native.TkappType, native.TkappType.call
        gate.declare(native, "create", Source(CREATE, save=_meet, load=self._create, spare=self._create))
        gate.declare(kind, "loadtk", Source("tkinter.loadtk", load=self._load_tk, spare=self._load_tk))
        intercept(kind, "dooneevent", self.fields.serve_events)
        gate.declare(kind, "dooneevent", Source("tkinter.dooneevent", Nature.STREAM, spare=lambda *_: 0))
        ways: Any = {"load": self._load, "spare": self._spare, "look": self._look}
        # In a test today's code may draw something else, so the mirror answers.
        when = (lambda tk, *_: not self.has_mirror(tk)) if gate.tape and gate.tape.is_test else None
        sources = {
            Kind.DRAWING: Source(DRAW, save=self._save_drawing, when=when, **ways),
            Kind.TIMER: Source(TIMER, save=_save, when=when, **ways),
            None: Source(CALL, save=_save, about=_subject, holds="what Tk's widgets hold", **ways),
        }
        self._doors = {each: gate.through(source, plain) for each, source in sources.items()}
        self._draw = self._doors[Kind.DRAWING]
        self._serve_events = gate.through(sources[None], partial(self.fields.serve_events, plain))
        intercept(kind, "call", self._call)
        for name in _VARIABLES.split():
            ways = {way: partial(self._use_variable, name, way) for way in ("load", "spare", "look")}
            gate.declare(kind, name, Source(f"tkinter.{name}", save=_save, about=_name_of_variable, **ways))
        for name in _SCRIPTS.split():
            ways = {"load": self._skip_script, "spare": self._skip_script}
            gate.declare(kind, name, Source(f"tkinter.{name}", save=_save, **ways))
        for name in ("createfilehandler", "createtimerhandler"):
            if hasattr(kind, name):
                intercept(kind, name, partial(_give_up, name))

    def _call(self, plain: Call, tk: Any, /, *args: Any) -> Any:
        words = words_of(args)
        if len(words) > 2 and self._kinds.draws_on_canvas(words[0], words[1]):  # as most calls do
            return as_game(self._draw, tk, *self._name_current_item(tk, words))
        kind = self._kinds.of(args)
        self._follow(tk, args)
        if self.fields and serves_events(args):
            return as_game(self._serve_events, tk, *args)
        if kind is not Kind.UNKNOWN:
            return as_game(self._doors.get(kind) or self._doors[None], tk, *args)
        self.arguments[name := head_of(args)[0]] = words[1:]
        try:
            return as_game(self._doors[None], tk, *args)
        finally:
            self.arguments.pop(name, None)

    def _follow(self, tk: Any, args: tuple[Any, ...]) -> None:
        if head_of(args) == ("destroy", "."):
            interpreters.of(tk).is_destroyed = True
        self._kinds.follow(args)
        self.fields.follow(tk, args)
        words = words_of(args)
        for at, word in enumerate(words[:-1]):
            if type(word) is str and word in ("-variable", "-textvariable", "-listvariable"):
                if not head_of(args)[0].endswith(("label", "message")):
                    self._users.add(str(words[at + 1]))

    def _name_current_item(self, tk: Any, words: tuple[Any, ...]) -> tuple[Any, ...]:
        """The one below the pointer, which only the recorded run had."""
        at = 3 if words[1] == "find" else 2
        if at >= len(words) or type(words[at]) is not str or words[at] != "current" or words[1] == "addtag":
            return words
        found = tk.splitlist(as_game(self._doors[None], tk, words[0], "find", "withtag", "current"))
        return (*words[:at], found[0] if found else 0, *words[at + 1 :]) if is_played() else words

    def has_mirror(self, tk: Any) -> bool:
        return self._has_mirror and interpreters.of(tk).is_here

    def _save_drawing(self, result: Any, tk: Any, /, *args: Any) -> Any:
        """The item is left out, since a replay has a number in place of `current`."""
        words = words_of(args)
        if len(words) > 2 and words[1] in _COMPARED and words[0] != "image":
            values = [it for it in words[3:] if type(it) in _PLAIN]
            self.digest += crc32(marshal.dumps((words[1], values), 2))
        return saved(result)

    def _load(self, data: Any, call: Call, tk: Any, /, *args: Any) -> Any:
        if (kind := self._kinds.of(args)) is Kind.DRAWING and gate.is_replay:
            self._save_drawing(None, tk, *args)
        mirrored = self._mirror(kind, call, tk, args)
        if mirrored is not NOTHING and saved(mirrored) == data:
            return mirrored
        if kind is Kind.DRAWING and head_of(args)[1] == "create":
            interpreters.of(tk).is_exact = False
        return loaded(data)

    def _spare(self, last: Any, call: Call, tk: Any, /, *args: Any) -> Any:
        mirrored = self._mirror(self._kinds.of(args), call, tk, args)
        return loaded(last) if last is not NOTHING else "" if mirrored is NOTHING else mirrored

    def _look(self, last: Any, call: Call, tk: Any, /, *args: Any) -> Any:
        kind, (_, second) = self._kinds.of(args), head_of(args)
        if any(type(word) is str and word in _BY_POINTER for word in words_of(args)):
            return NOTHING
        is_known = kind is Kind.DRAWING or (second in _QUESTIONS and not self._has_users_variable(tk, args))
        return (
            call(tk, *args) if is_known and self.has_mirror(tk) and interpreters.of(tk).is_exact else NOTHING
        )

    def _has_users_variable(self, tk: Any, args: tuple[Any, ...]) -> bool:
        widget, interpreter = head_of(args)[0], interpreters.of(tk)
        if not (widget.startswith(".") and self.has_mirror(tk)):
            return True
        names = (interpreter.ask(widget, "cget", it) for it in ("-textvariable", "-variable"))
        return any(str(name) in self._users for name in names) or interpreter.ask(widget, "get") is not None

    def _mirror(self, kind: Kind, call: Call, tk: Any, args: tuple[Any, ...]) -> Any:
        interpreter, (first, second) = interpreters.of(tk), head_of(args)
        if kind is Kind.UNKNOWN:
            self._leave_out(interpreter, " ".join(it for it in words_of(args) if type(it) is str))
        elif kind is Kind.OF_WINDOW and gate.is_catching_up and first in ("focus", "grab"):
            if second not in ("", "-displayof", "-lastfor", "current", "status"):
                self.postponed[interpreter.number, first] = partial(interpreter.ask, *args)
        elif kind is Kind.EFFECT or (kind in (Kind.OF_WINDOW, Kind.TIMER) and not gate.is_catching_up):
            return NOTHING
        elif self._has_mirror and not interpreter.is_here:
            self.for_later.append(partial(interpreter.ask, *args))
        elif self._has_mirror:
            self.catch_up()
            try:
                return call(tk, *args)
            except self._error:
                if kind is Kind.BUILDING and gate.is_fed and interpreter.is_exact:
                    raise
        return NOTHING

    def catch_up(self) -> None:
        while self.for_later:
            self.for_later.popleft()()

    def _skip_script(self, data: Any, call: Call, tk: Any, script: Any = "", /) -> Any:
        self._leave_out(interpreters.of(tk), str(script))
        return "" if data is NOTHING else loaded(data)

    def _leave_out(self, interpreter: Interpreter, script: str) -> None:
        if script.startswith("tk::PlaceWindow"):
            return
        interpreter.is_exact = False
        if gate.is_catching_up:
            explain(
                "a retry does not run the game's own Tcl code on its way, so its window may lack something"
            )

    def _use_variable(self, method: str, way: str, data: Any, call: Call, tk: Any, /, *args: Any) -> Any:
        is_reading, interpreter = "get" in method, interpreters.of(tk)
        if way == "look":
            is_known = is_reading and interpreter.is_exact and str(args[0]) not in self._users
            return call(tk, *args) if is_known and interpreter.is_here else NOTHING
        if not interpreter.is_here:
            if not is_reading and "unset" not in method:
                self.for_later.append(partial(interpreter.ask, "set", *args))
            return None if data is NOTHING else loaded(data)
        if is_reading and (data is NOTHING or (gate.is_fed and self._is_games_own(interpreter, args[0]))):
            return call(tk, *args)
        if not is_reading:
            with suppress(self._error):
                call(tk, *args)
        elif gate.is_fed and len(args) == 1:  # so that the widget shows what the player has put there
            interpreter.ask("set", f"::{args[0]}", loaded(data))
        return None if data is NOTHING else loaded(data)

    def _is_games_own(self, interpreter: Interpreter, variable: object) -> bool:
        return self._has_mirror and interpreter.is_exact and str(variable) not in self._users

    def _create(self, data: object, create: Call, /, *args: Any) -> Any:
        """In a replay. It can do without a display."""
        try:
            tk = create(None, *args[1:-1], None)  # not on the recorded screen, nor inside another's window
        except self._error:
            self._has_mirror = False
            tk = create(None, *args[1:_WITH_TK], False)
        for name in ("exec", "socket"):  # a button's command may be a script
            interpreters.of(tk).ask("interp", "hide", "", name)
        return tk

    def _load_tk(self, data: object, load: Call, tk: Any) -> None:
        try:
            load(tk)
        except self._error:
            self._has_mirror = False


def _give_up(name: str, plain: Call, /, *args: Any) -> Any:
    if gate.tape:
        gate.tape.give_up(f"what Tk's {name} calls cannot be recorded")
    return as_game(plain, *args)


def _meet(tk: Any, /, *args: object) -> None:
    interpreters.of(tk)


def _save(result: Any, /, *args: object) -> Any:
    return saved(result)


def _subject(tk: Any, /, *args: Any) -> str:
    """Without the values, which a test's code may change."""
    words, head = words_of(args)[:3], [it for it in head_of(args) if not it.isdecimal()]
    names = [it for it in words[2:] if type(it) is str and it.startswith((".", "-")) and it[1:2] != " "]
    return " ".join([*head, *names])[:80]


def _name_of_variable(tk: Any, name: Any, /, *args: object) -> str:
    return str(name)
