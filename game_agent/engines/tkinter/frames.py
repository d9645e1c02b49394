"""Tk has no frames, so a tick is whatever the game does in place of one.

| the game                             | a tick ends                                  |
| calls `update` in a loop, or turtle  | at that call, once it has drawn on a canvas  |
| sets a timer again and again         | after the timer that comes most often        |
| has a canvas, and only answers input | after a handler of a key, a click or a button |

None ends in a handler that `update` or a dialog has called. Once another engine has ended one, Tk ends none.
"""

import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

from ..kit import EngineServices, Nature, Source, as_game, explain, gate, safely
from .answers import Answers
from .commands import BUTTON_PRESS, BUTTON_RELEASE, KEY_PRESS, Command, Commands, event_in
from .interpreters import Call, Interpreter, interpreters
from .overlay import Overlay
from .timers import Timers

TURN = Source("tkinter.mainloop", Nature.STREAM)  # whether there is another
_NO_TURN = 1 << 30  # `mainloop` returns at once when there are no more windows than this
_CHORES = ("_Screen.__init__", "TurtleScreen.__init__", "TurtleScreenBase._write")
_MOST_CHAINS = 10_000
_REPLACED = "the ticks so far were those of a Tk window; from here on they are the frames of another engine"


class Frames:
    def __init__(self, tkinter: Any, services: EngineServices, commands: Commands, timers: Timers) -> None:
        self.has_ticked, self.is_alone = False, True
        self.canvas: tuple[Interpreter, str] | None = None  # the last that the game has drawn on
        self.before_events: Callable[[], object] = lambda: None
        self.before_loop: Callable[[], object] = lambda: None
        self.after_last_turn: Callable[[], object] = lambda: None  # of a tick
        self.before_wait: Callable[[Interpreter], object] = lambda interpreter: None
        self._services, self._commands, self._timers = services, commands, timers
        self.answers = Answers(tkinter, services, timers)
        self._overlay = Overlay(services, self.answers)
        self._last: Interpreter | None = None  # that has called the game
        self.next_turn: Call = partial(gate.read, TURN, self._turn)
        self._loops = self._depth = self._asides = 0  # under way: mainloops, handlers, those not of a turn
        self._lead: object = None  # the chain of timers that end ticks
        self._others: set[object] = set()  # chains that have fired since the lead's
        self._ticks = self._updates = 0
        self.is_due = self._is_ending = self._has_quit = self._has_updated = False
        self._has_flushed = False  # `update_idletasks` has been called since the last tick
        commands.around = self._around_command
        services.patcher.listen(services.ending, self._on_any_tick)
        services.wrap(tkinter._tkinter.TkappType, "mainloop", self._mainloop)
        services.wrap(tkinter._tkinter.TkappType, "quit", self._quit)
        services.wrap(tkinter.Canvas, "_create", self._draw)
        services.wrap(tkinter.Misc, "update", self._update)
        services.wrap(tkinter.Misc, "update_idletasks", self._flush)

    @property
    def is_the_game(self) -> bool:
        """And not a dialog or a plot beside it."""
        return self.has_ticked and self.is_alone

    def _draw(self, create: Call, canvas: Any, /, *args: Any) -> Any:
        self.canvas = interpreters.of(canvas.tk), canvas._w
        return create(canvas, *args)

    def _on_any_tick(self) -> None:
        if self.is_the_game and not (self._is_ending or gate.is_replay or gate.is_fed):
            explain(_REPLACED)
        self.is_alone &= self._is_ending
        self._is_ending = False

    def _end_tick(self) -> None:
        self.is_due = self._has_flushed = False
        if self.is_alone and not self._asides and not gate.is_in_door:
            self._ticks += 1
            self.has_ticked = True
            if not gate.is_replay:
                safely(self._overlay.show, *self.stage())
            self._is_ending = True
            self._services.end_tick()

    def stage(self) -> tuple[Interpreter | None, str]:
        """The widget in which the game is played."""
        return self.canvas or (self._last, ".")

    # A loop of the game's own.

    def _update(self, update: Call, widget: Any) -> None:
        safely(self.before_events)
        self._updates += 1
        try:
            update(widget)
        finally:
            self._updates -= 1
        has_updated, self._has_updated = self._has_updated, True  # the first only opens the window
        if has_updated and self.canvas and interpreters.of(widget.tk).is_here and not _is_turtles_chore():
            self._end_tick()

    def _flush(self, flush: Call, widget: Any) -> None:
        """As a rule `update` follows. A game that does without that has its ticks here."""
        flush(widget)
        has_flushed, self._has_flushed = self._has_flushed, True
        if has_flushed and self.canvas and not self._has_updated and not self._depth:
            if interpreters.of(widget.tk).is_here:
                self._end_tick()
                self._has_flushed = True

    # Tk's loop. It is turned from here, so that a recording has each turn, and a tick ends between two.

    def _quit(self, quit: Call, tk: Any) -> None:
        self._has_quit = True
        quit(tk)

    def _mainloop(self, mainloop: Call, tk: Any, threshold: int = 0, /) -> None:
        if not (interpreter := interpreters.of(tk)).is_here or type(threshold) is not int:
            return as_game(mainloop, tk, threshold)  # type: ignore[no-any-return]
        self._services.has_to_stay = True
        self._has_quit = False
        self._loops += 1
        safely(self.before_loop)
        try:
            while as_game(self.next_turn, interpreter, threshold):
                if gate.is_fed and (self._has_quit or interpreter.is_destroyed):
                    break  # as a live turn does, which so ends no tick
                if self.is_due:
                    self._end_tick()
        except BaseException:
            interpreter.method("mainloop", _NO_TURN)  # other threads must not wait for it any more
            raise
        finally:
            self._loops -= 1
            self._has_quit = self.is_due = False
        return None

    def _turn(self, interpreter: Interpreter, threshold: int) -> bool:
        """Up to the next call of the game's code. False if the loop is over."""
        count = self._commands.count
        while True:
            interpreter.method("mainloop", _NO_TURN)  # it raises what has left a callback, as `sys.exit` does
            if self._has_quit or len([*interpreters.with_windows()]) <= threshold:
                return False
            interpreter.method("willdispatch")  # so that other threads may call
            if self._commands.count != count:
                if self.is_due:
                    safely(self.after_last_turn)
                return True
            safely(self.before_wait, interpreter)
            self._commands.is_turning = True
            try:
                self._services.clock.waiting(interpreter.method, "dooneevent", 0)
            finally:
                self._commands.is_turning = False

    def _around_command(self, run: Call, command: Command, args: tuple[Any, ...], is_turn: bool) -> Any:
        self._services.clock.wait_ends()
        self._last, ticks = command.interpreter, self._ticks
        # Its loop may have begun before we came.
        is_older = not (gate.tape or self._loops or self._depth or self._updates)
        is_aside = not (is_turn or is_older)
        is_frame = not is_aside and self._is_frame(command, args)
        self._depth, self._asides = self._depth + 1, self._asides + is_aside
        try:
            return as_game(run)
        finally:
            self._depth, self._asides = self._depth - 1, self._asides - is_aside
            if is_frame and ticks == self._ticks:
                self.is_due = True
                if not is_turn:
                    self._end_tick()

    def _is_frame(self, command: Command, args: tuple[Any, ...]) -> bool:
        if timer := command.timer:
            if timer.delay is None and not self.canvas:
                return False
            if is_lead := timer.chain == self._lead or timer.chain in self._others:
                self._lead = timer.chain
            if is_lead or len(self._others) > _MOST_CHAINS:
                self._others.clear()
            if not is_lead:
                self._others.add(timer.chain)
            return is_lead
        if not self.canvas or self._timers.pending or not self._loops:
            return False
        event = event_in(args)
        return event.kind in (KEY_PRESS, BUTTON_PRESS, BUTTON_RELEASE) if event else not args


def _is_turtles_chore() -> bool:
    """It updates its window to set it up, and before Python 3.12 to measure a text."""
    frame: FrameType | None = sys._getframe()
    while frame and str(name := frame.f_globals.get("__name__")).startswith(("hitstop.", "turtle")):
        if name == "turtle" and frame.f_code.co_qualname in _CHORES:
            return True
        frame = frame.f_back
    return False
