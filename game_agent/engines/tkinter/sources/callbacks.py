"""Calls from Tcl into Python.

One that `mainloop` makes may end ticks, and so its turn's reading comes ticks after it. A test and a retry
go by ticks. For them such a call begins with a reading of its own, which says what is called.
"""

from collections.abc import Callable
from string import digits
from typing import Any

from ...kit import Nature, Source, as_game, explain, gate, intercept, safely
from ..commands import KEY_PRESS, Command, Commands, Event, Traits, event_in
from ..frames import Frames
from ..interpreters import Call, Interpreter, interpreters
from ..timers import Timer, Timers
from .calls import Calls
from .doors import is_played
from .fields import Changes
from .names import Names, family_of
from .pairing import Recorded, pair, tell_of_guess, traits_of_new
from .values import loaded, saved

OF_A_TURN, OTHER = "a call from Tk's mainloop", "a call from Tcl"
CALLED = Source("tkinter.called", Nature.STREAM, spare=lambda *_: None)
_TIMERS_NOTE = "a family of Tk's timers"
_NEW_TIMER = "today's code sets a timer that the recorded run lacks, and a test never fires such a one"
_MOST_LATE_SECONDS = 0.5


class Callbacks:
    def __init__(
        self, tkinter: Any, commands: Commands, frames: Frames, calls: Calls, timers: Timers
    ) -> None:
        self.known: dict[tuple[int, str], Command] = {}  # where the recording calls them
        self.on_event: Callable[[Interpreter, Event | None], object] = lambda interpreter, event: None
        self._commands, self._calls, self._error = commands, calls, tkinter.TclError
        self._timers = timers
        self._noted: set[str] = set()
        tape = gate.retry.feeder if gate.retry else gate.tape
        self._recorded_timers = set(tape.notes(_TIMERS_NOTE)) if tape and gate.is_fed else set()
        self._names = Names()
        gate.patcher.replace(tkinter, "id", self._names.number)
        gate.patcher.replace(commands, "hand_over", self._hand_over)
        gate.patcher.replace(commands, "made", self._on_command)
        intercept(tkinter._tkinter.TkappType, "deletecommand", self._delete_command)
        gate.patcher.replace(frames, "before_loop", calls.fields.read)
        gate.patcher.replace(frames, "after_last_turn", self._record_late_changes)
        gate.callbacks[OTHER] = lambda data: self.give(data, False)
        gate.callbacks[OF_A_TURN] = lambda _: gate.is_fed or self.give_turn(None)
        if gate.tape and gate.tape.is_test:
            gate.patcher.replace(frames, "next_turn", lambda *_: self.give_turn(None))

    def _on_command(self, command: Command) -> None:
        command.traits = safely(traits_of_new, command) or Traits()
        self._calls.fields.leave_out(command.interpreter, command.name)
        if is_played():
            self.known[command.interpreter.number, command.name] = command
        if command.timer and not gate.is_aside:
            if self._is_new(command) and gate.is_fed and not gate.retry:
                explain(_NEW_TIMER)
            self._note(_TIMERS_NOTE, family_of(command.name))

    def _is_new(self, command: Command) -> bool:
        return family_of(command.name) not in self._recorded_timers

    def fire_new_timers(self, seconds: float) -> None:
        """On a retry's way, those that the recording lacks go by the time. They end no tick."""
        for timer in sorted(self._timers.pending.values(), key=lambda timer: timer.due):
            command = self.known.get((timer.interpreter.number, timer.command))
            if command and timer.due <= seconds and timer.interpreter.is_here and self._is_new(command):
                self._hand_over(command, (), False)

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
        with self._calls.fields.around_handler(is_turn) as changes:
            data = self._describe(command.interpreter.number, command, saved(args), changes)
            if is_turn:
                return gate.call_back(OF_A_TURN, None, run_turn)
            return gate.call_back(OTHER, data, self._commands.run, command, args, False)

    def _describe(self, number: int, command: Command | None, args: Any, changes: Changes) -> list[Any]:
        name, (purpose, *traits) = (command.name, command.traits) if command else ("", Traits())
        return [number, name, purpose, self._names.size_of_family(name), args, traits, changes]

    def _record_late_changes(self) -> None:
        """An entry takes a key after the game's own binding. That is a turn in which nothing is called."""
        if changes := self._calls.fields.of_player():
            data = self._describe(0, None, saved(()), changes)
            gate.call_back(OF_A_TURN, None, gate.read, CALLED, lambda: data)

    def as_today(self, data: list[Any]) -> list[Any]:
        """That call, of the command that today's code has in its place. An older recording's is shorter."""
        number, name, purpose, size, args = data[:5]
        traits, changes = data[5:] or [[], []]
        recorded = Recorded(name, Traits(purpose, *traits), self._names.size_of_family(name) - size)
        command = self.known.get((number, name))
        if name and not (command and command.traits == recorded.traits and not recorded.growth):
            family = number, family_of(name)
            kin = [it for key, it in list(self.known.items()) if (key[0], family_of(key[1])) == family]
            command = pair(recorded, kin)
        return self._describe(number, command, args, changes)

    def give_turn(self, data: Any) -> bool:
        """A retry brings the data along. It is true, since only the game ends its loop."""
        if data := gate.read(CALLED, lambda: data):
            as_game(self.give, data, True)
        return True

    def give(self, data: Any, is_turn: bool) -> None:
        number, name, _, _, args, *newer = self.as_today(data) if gate.is_fed else data
        command, args = self.known.get((number, name)), loaded(args)
        if newer:
            self._calls.fields.put_back(newer[1])
        own = self._calls.arguments.get(name, ())
        if len(own) == len(args):  # matplotlib sends itself an address in this way
            args = tuple(now if type(now) is str else then for now, then in zip(own, args, strict=True))
        if command:
            self._calls.catch_up()
            if command.timer and gate.is_catching_up:
                self._tell_of_left_out(command.timer)
            self.on_event(command.interpreter, event_in(args))
            as_game(self._commands.run, command, args, is_turn)
        elif name and gate.tape:
            gate.tape.give_up(f"Tcl called {name.lstrip(digits)} here, which the replay has not bound")

    def _tell_of_left_out(self, fired: Timer) -> None:
        """Tcl fires them in the order in which they are due."""
        for timer in list(self._timers.pending.values()):
            if timer.delay is not None and timer.due < fired.due - _MOST_LATE_SECONDS:
                command = self.known.get((timer.interpreter.number, timer.command))
                if command and not self._is_new(command):
                    tell_of_guess(command)
