"""Each call from Tcl into Python: a timer, a binding, a button's command, a trace, a request to close."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import get_ident
from typing import Any, NamedTuple

from ..kit import EngineServices, as_game, gate, hide_our_frames
from .interpreters import Call, Interpreter, interpreters
from .timers import Timer, Timers

KEY_PRESS, KEY_RELEASE, BUTTON_PRESS, BUTTON_RELEASE, MOTION, ENTER, LEAVE, FOCUS_IN, FOCUS_OUT = range(2, 11)
_FIELDS = 19  # that Tkinter asks for in each binding


class Event(NamedTuple):
    kind: int
    widget: str
    button: str
    keycode: str
    keysym: str
    state: str
    x: str
    y: str


def event_in(args: tuple[Any, ...]) -> Event | None:
    if len(args) < _FIELDS or not (kind := str(args[15])).isdecimal():
        return None
    return Event(int(kind), *(str(args[at]) for at in (14, 1, 4, 12, 5, 8, 9)))


class Traits(NamedTuple):
    """What tells it from commands whose functions have its name. An older recording has only the first."""

    purpose: str = ""  # its event, or the text of its button
    place: int | None = None  # a digest of its widget
    code: int | None = None


@dataclass(eq=False)
class Command:
    interpreter: Interpreter
    name: str
    function: Call
    timer: Timer | None
    traits: Traits = Traits()  # in a recorded game  # noqa: RUF009


class Commands:
    def __init__(self, tkinter: Any, services: EngineServices, timers: Timers) -> None:
        self.keeps_back: Callable[[Command, tuple[Any, ...]], bool] = lambda command, args: False
        self.hand_over: Call = self.run  # a recording puts the gate in between
        self.around: Call = lambda run, command, args, is_turn: run()
        self.made: Callable[[Command], object] = lambda command: None
        self.is_turning = False  # `mainloop` waits, and no call is under way within it
        self.count = 0  # of the calls so far
        self._services, self._timers = services, timers
        services.wrap(tkinter._tkinter.TkappType, "createcommand", self._create)

    def _create(self, create: Call, tk: Any, name: Any, function: Any, /) -> Any:
        if type(name) is not str or not callable(function):
            return create(tk, name, function)
        if timer := self._timers.being_set.pop(get_ident(), None):
            timer.command = name
        self.made(command := Command(interpreters.of(tk), name, function, timer))
        if (gate.is_replay or gate.is_catching_up) and not command.interpreter.is_here:
            return None  # it would wait for a `mainloop` that is not there
        return create(tk, name, partial(self.from_tcl, command))

    def from_tcl(self, command: Command, /, *args: Any) -> Any:
        if gate.is_replay or gate.is_catching_up:
            return "1"  # on any other answer Tk would turn an entry's validation off
        if self.keeps_back(command, args):
            return ""
        self._services.between_ticks()
        if command.timer and self._timers.postpones(command.timer):
            return ""
        self.count += 1
        is_turn, self.is_turning = self.is_turning, False
        try:
            return as_game(self.hand_over, command, args, is_turn)
        except BaseException as error:
            hide_our_frames(error)
            raise
        finally:
            self.is_turning = is_turn

    def run(self, command: Command, args: tuple[Any, ...], is_turn: bool) -> Any:
        if command.timer:
            self._timers.has_fired(command.timer)
        return as_game(self.around, partial(as_game, command.function, *args), command, args, is_turn)
