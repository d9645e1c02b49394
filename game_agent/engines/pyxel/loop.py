"""Pyxel's frames. Its loop is native and never returns: it calls the game, or ends the process.

A *turn* is what that loop does next: a poll and `update`, `draw`, or a quit. Each is a reading. A
replay, and a retry on its way, take the turns in a loop of ours, which never waits.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from ..kit import (
    EngineServices,
    Nature,
    Source,
    as_game,
    gate,
    give_up,
    hide_our_frames,
    passing_errors,
    safely,
)
from .input import Input, Poll, Polling
from .layout import Layout
from .overlay import Overlay
from .pictures import Pictures
from .window import Window

_Call = Callable[..., Any]
_DRAW, _QUIT = "draw", "quit"
_TURN = Source("pyxel.turn", Nature.STREAM, spare=lambda *_: None, holds="typed text")


class Loop:
    def __init__(
        self,
        pyxel: Any,
        native: Any,
        services: EngineServices,
        layout: Layout,
        overlay: Overlay,
        pictures: Pictures,
    ) -> None:
        self._pyxel, self._native, self._services = pyxel, native, services
        self._layout, self._overlay, self._pictures = layout, overlay, pictures
        self._input: tuple[Input, Polling] | None = None  # only a debugged game's goes through us
        self._window: Window | None = None
        self._is_installed = True
        self._is_native = False  # the loop is between two of its calls of the game
        self._was_fed = self._has_updated = self._skips_surplus = False
        self._is_paused = False  # since the window is minimized
        self._freezes = 0
        self._drawn: bytes | None = None  # the screen as the game left it
        arounds: dict[str, _Call] = {"run": self._run, "flip": self._flip, "show": self._show}
        for name, around in arounds.items():
            services.patcher.stand_in(pyxel, name, passing_errors(getattr(pyxel, name), around))
        services.patcher.on_undo(self._leave)

    def _leave(self) -> None:
        self._is_installed, self._input = False, None

    def follow_input(self, window: Window | None) -> None:
        self._window = window
        if not self._input:
            seen = Input(self._pyxel, self._native, self._services)
            self._input = seen, Polling(self._native, self._services, seen)

    def on_stop(self) -> None:
        if self._input:
            self._input[1].is_pointer_free = True
            self._input[1].has_stops_input = not self._window

    def on_compile(self, source: object, filename: object) -> None:
        """The Python that Pyxel runs for a quit or a reset is the only sign that the player wants one."""
        if type(source) is not bytes or filename != "<string>":
            return
        if self._is_native and b"_run_exitfuncs" in source:
            self._is_native = False
            gate.read(_TURN, str, _QUIT)
        elif gate.tape and b"window_state_env" in source:
            gate.tape.give_up("Pyxel's `reset` starts the game anew, in another process")

    # What the game calls.

    def _run(self, run: _Call, /, update: _Call, draw: _Call) -> None:
        is_fed = _is_fed()
        while _is_fed():
            turn = self._fed_turn() or (_DRAW if self._has_updated else None)
            if turn != _DRAW:
                self._take_fed(turn)
            self._has_updated = turn != _DRAW
            try:
                _call(as_game, update if self._has_updated else draw)
            except SystemExit as error:
                run(partial(_raise, error), draw)  # Pyxel exits at once, with no unwinding
            if turn == _DRAW:
                safely(self._overlay.cover)
                self._services.end_tick()
        self._take_over(is_frame_over=is_fed)
        if self._window:
            safely(self._window.take_over_pauses)
        self._leave_game()
        run(partial(_call, self._on_update, update), partial(_call, self._on_draw, draw))

    def _flip(self, flip: _Call, /, *args: Any, **kwargs: Any) -> None:
        if args or kwargs or not (self._is_installed and self._native.width):
            flip(*args, **kwargs)
            return
        if _is_fed():
            while (turn := self._fed_turn()) == _DRAW:
                pass
            self._take_fed(turn)
            safely(self._overlay.cover)
        else:
            safely(self._overlay.cover)
            self._take_over(is_frame_over=False)
            self._keep_drawn()
            self._leave_game()
            try:
                flip()
            finally:
                self._enter_game()
            self._follow_poll()
            self._is_paused = False  # `flip` returns all the same
            self._take_poll()
        self._services.end_tick()

    def _show(self, show: _Call) -> None:
        """As Pyxel's own, which would run no Python, and so never let our threads have the GIL."""
        native = self._native
        if not native.width:
            show()
        area = 0, 0, native.width, native.height
        copy = native.Image(*area[2:])
        copy.blt(0, 0, native.screen, *area)
        self._run(native.run, self._services.between_ticks, partial(native.screen.blt, 0, 0, copy, *area))

    # What Pyxel calls.

    def _on_update(self, update: _Call) -> None:
        self._enter_game()
        if self._follow_poll():
            self._services.clock.waiting(self._services.between_ticks)
        else:
            self._update(update)
        self._leave_game()

    def _update(self, update: _Call) -> None:
        # Pyxel makes up for lost time with more updates in a frame, but a stop is no such time.
        if not self._has_updated:
            freezes = self._services.clock.freezes
            self._skips_surplus, self._freezes = freezes != self._freezes, freezes
        if self._has_updated and self._skips_surplus and self._input:
            safely(self._input[1].note, True)
        else:
            self._has_updated = True
            self._take_poll()
            as_game(update)

    def _on_draw(self, draw: _Call) -> None:
        self._has_updated = False
        if self._is_paused:
            return
        self._enter_game()
        if self._window:  # a host may have come since `run`
            safely(self._window.take_over_pauses)
        gate.read(_TURN, str, _DRAW)
        as_game(draw)
        if self._is_installed:
            safely(self._overlay.cover)
            self._services.end_tick()
            self._keep_drawn()
        self._leave_game()

    def _enter_game(self) -> None:
        self._is_native = False
        self._services.clock.wait_ends()
        safely(self._overlay.uncover)

    def _leave_game(self) -> None:
        self._services.clock.wait_begins()
        self._is_native = True

    # Input.

    def _follow_poll(self) -> bool:
        """Do and note what Pyxel does by itself after one. True if that is to pause."""
        safely(self._layout.follow_shortcuts)
        self._is_paused = bool(self._window and safely(self._window.follow_pause))
        return self._is_paused

    def _keep_drawn(self) -> None:
        self._drawn = self._pictures.screen() if gate.tape else None

    def _take_poll(self) -> None:
        if not self._input:
            return
        seen, polling = self._input
        if turn := gate.read(_TURN, safely, self._poll, polling):
            seen.take(Poll(*turn[0]))
        else:  # after a fault the game gets Pyxel's own answers
            seen.thread = self._input = None
            give_up("Pyxel's input cannot be read")

    def _poll(self, polling: Polling) -> list[Any]:
        drawn, self._drawn = self._drawn, None
        polling.note()
        poll = polling.poll()
        if window := self._window:
            window.settle()
        polling.is_pointer_free &= bool(window and window.is_away) or self._services.is_stepping()
        return [list(poll), self._pictures.marks_since(drawn) if drawn else [], self._layout.save()]

    def _fed_turn(self) -> Any:
        self._was_fed = True
        if (turn := gate.read(_TURN, lambda: None)) == _QUIT:
            as_game(self._native.quit)
        return turn

    def _take_fed(self, turn: Any) -> None:
        assert self._input
        seen = self._input[0]
        seen.take(Poll(*turn[0]) if turn else seen.unchanged())
        if turn:
            _, marks, layout = turn
            self._layout.load(layout)
            self._pictures.mark(marks)

    def _take_over(self, *, is_frame_over: bool) -> None:
        if self._was_fed and self._input:
            self._was_fed = False
            self._input[1].take_over(is_frame_over=is_frame_over)

    def show_fed_frame(self) -> None:
        """In a retry's window."""
        if self._native.width:
            drawn = self._pictures.screen()
            self._native.flip()
            self._pictures.put_screen(drawn)
            safely(self._overlay.uncover)


def _is_fed() -> bool:
    return gate.is_replay or gate.is_catching_up


def _call(function: _Call, *args: object) -> None:
    """No error gets past Pyxel's loop."""
    try:
        function(*args)
    except BaseException as error:
        hide_our_frames(error)
        if not isinstance(error, SystemExit):
            _die_of(error)
        if gate.is_fed and error.code:  # which fails a test
            os._exit(error.code if isinstance(error.code, int) else 1)
        raise


def _raise(error: BaseException) -> NoReturn:
    raise error


def _die_of(error: BaseException) -> NoReturn:
    """As Pyxel would, but by a way out that lets the recording and the logs be finished."""
    details = type(error), error, error.__traceback__
    try:
        sys.audit("sys.excepthook", sys.excepthook, *details)
        as_game(sys.excepthook, *details)
        sys.stderr.flush()
    finally:
        os._exit(1)
