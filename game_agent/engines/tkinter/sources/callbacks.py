"""Calls from Tcl into Python.

One that `mainloop` makes may end ticks, and so its turn's reading comes ticks after it. A test and a retry
go by ticks. For them such a call begins with a reading of its own, which says what is called.
"""

from collections.abc import Callable
from string import digits
from typing import Any

from ...kit import Nature, Source, as_game, explain, gate, intercept, safely
from ..commands import KEY_PRESS, Command, Commands, Event, event_in
from ..frames import Frames
from ..interpreters import Call, Interpreter, interpreters
from .calls import Calls
from .doors import is_played
from .names import Names, family_of, purpose_of_new_command
from .values import loaded, saved

OF_A_TURN, _OTHER = "a call from Tk's mainloop", "a call from Tcl"
CALLED = Source("tkinter.called", Nature.STREAM, spare=lambda *_: None)
_TIMERS_NOTE = "a family of Tk's timers"
_NEW_TIMER = "today's code sets a timer that the recorded run lacks, so the recording never fires it"
_BY_ORDER = (
    "today's code has other Tk callbacks named {} than the recorded run, and only their order tells them "
    "apart, so input may go to the wrong one; functions with names of their own avoid that"
)


class Callbacks:
    def __init__(self, tkinter: Any, commands: Commands, frames: Frames, calls: Calls) -> None:
        self.known: dict[tuple[int, str], Command] = {}  # where the recording calls them
        self.on_event: Callable[[Interpreter, Event | None], object] = lambda interpreter, event: None
        self._commands, self._calls, self._error = commands, calls, tkinter.TclError
        self._noted: set[str] = set()
        tape = gate.retry.feeder if gate.retry else gate.tape
        self._recorded_timers = set(tape.notes(_TIMERS_NOTE)) if tape and gate.is_fed else set()
        self._names = Names()
        gate.patcher.replace(tkinter, "id", self._names.number)
        gate.patcher.replace(commands, "hand_over", self._hand_over)
        gate.patcher.replace(commands, "made", self._on_command)
        intercept(tkinter._tkinter.TkappType, "deletecommand", self._delete_command)
        gate.callbacks[_OTHER] = lambda data: self._give(data, False)
        gate.callbacks[OF_A_TURN] = lambda _: gate.is_fed or self.give_turn(None)
        if gate.tape and gate.tape.is_test:
            gate.patcher.replace(frames, "next_turn", lambda *_: self.give_turn(None))

    def _on_command(self, command: Command) -> None:
        if not command.timer:
            command.purpose = safely(purpose_of_new_command) or ""
        if is_played():
            self.known[command.interpreter.number, command.name] = command
        if command.timer and not gate.is_aside:
            if (family := family_of(command.name)) not in self._recorded_timers and gate.is_fed:
                explain(_NEW_TIMER)
            self._note(_TIMERS_NOTE, family)

    def _note(self, name: str, value: str) -> None:
        if value not in self._noted and gate.tape:
            self._noted.add(value)
            gate.tape.note(name, value)

    def _delete_command(self, delete: Call, tk: Any, name: Any) -> Any:
        if not is_played():
            return as_game(delete, tk, name)
        interpreter = interpreters.of(tk)
        is_known = self.known.pop((interpreter.number, name), None)
        try:
            return as_game(delete, tk, name) if interpreter.is_here else None
        except self._error:
            if not is_known:  # one that another thread has made is not in Tcl
                raise
            return None

    def _hand_over(self, command: Command, args: tuple[Any, ...], is_turn: bool) -> Any:
        def run_turn() -> Any:
            gate.read(CALLED, lambda: data)
            return as_game(self._commands.run, command, args, True)

        if (event := event_in(args)) and event.kind == KEY_PRESS:
            self._note("holds", "typed text")
        size = self._names.size_of_family(command.name)
        data = [command.interpreter.number, command.name, command.purpose, size, saved(args)]
        if is_turn:
            return gate.call_back(OF_A_TURN, None, run_turn)
        return gate.call_back(_OTHER, data, self._commands.run, command, args, False)

    def give_turn(self, data: Any) -> bool:
        """A retry brings the data along. It is true, since only the game ends its loop."""
        if data := gate.read(CALLED, lambda: data):
            as_game(self._give, data, True)
        return True

    def _give(self, data: Any, is_turn: bool) -> None:
        (number, name, purpose, size), args = data[:4], loaded(data[4])
        command = self._todays(number, name, purpose, size) if gate.is_fed else self.known.get((number, name))
        own = self._calls.arguments.get(name, ())
        if len(own) == len(args):  # matplotlib sends itself an address in this way
            args = tuple(now if type(now) is str else then for now, then in zip(own, args, strict=True))
        if command:
            self._calls.catch_up()
            self.on_event(command.interpreter, event_in(args))
            as_game(self._commands.run, command, args, is_turn)
        elif gate.tape and not gate.is_fed:  # today's code may lack it
            gate.tape.give_up(f"Tcl called {name.lstrip(digits)} here, which the replay has not bound")

    def _todays(self, number: int, name: str, purpose: str, size: int) -> Command | None:
        """An edit that adds, removes or moves a lambda shifts the names of the others."""
        command, has_shifted = self.known.get((number, name)), size != self._names.size_of_family(name)
        if command and command.purpose == purpose and not has_shifted:
            return command
        family = number, family_of(name)
        kin = [it for (owner, other), it in list(self.known.items()) if (owner, family_of(other)) == family]
        alike = [it for it in kin if it.purpose == purpose]
        if len(alike) == 1:
            return alike[0]
        if has_shifted and not alike:
            return None
        if len(alike) > 1:
            explain(_BY_ORDER.format(name.lstrip(digits)))
        return command
