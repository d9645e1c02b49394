"""Tk in a retry. Its windows are real from the start, but only the recording calls the game."""

from typing import Any

from ...kit import Retry, explain, gate, really
from ..frames import TURN, Frames
from ..interpreters import Call
from ..timers import Timers
from ..window import Window
from .callbacks import CALLED, OF_A_TURN, OTHER, Callbacks
from .calls import CALL, CREATE, DRAW, TIMER, Calls
from .fields import RECORDED
from .kinds import serves_events

_OLDER = "this recording lacks what the player had typed or chosen in Tk's widgets, unless the game read it"


class TkRetry:
    def __init__(
        self, retry: Retry, calls: Calls, callbacks: Callbacks, frames: Frames, timers: Timers, window: Window
    ) -> None:
        self._retry, self._calls, self._timers, self._window = retry, calls, timers, window
        self._callbacks, self._has_fields = callbacks, bool(retry.feeder.notes(RECORDED))
        self._frames = frames
        retry.use(really, CREATE, CALLED.name, "tkinter.loadtk")
        retry.use(self._turn, TURN.name)
        retry.use(self._call, CALL)
        retry.callbacks[OF_A_TURN] = lambda data: None
        retry.callbacks[OTHER] = self._call_back
        retry.use(self._on_own_thread, DRAW, TIMER)
        retry.patcher.replace(callbacks, "on_event", window.follow)
        retry.showing.add(self._show)
        retry.arriving.add(self._hand_over)

    def _turn(self, fed: Call, call: Call, /, *args: Any) -> bool:
        self._callbacks.fire_new_timers(self._retry.seconds)
        self._give_turn()
        if self._frames.is_due:
            self._give_turn()  # what a widget has taken after the tick's last call
        return True

    def _give_turn(self) -> None:
        if data := self._retry.recorded(CALLED.name):
            gate.call_back(OF_A_TURN, None, self._callbacks.give_turn, self._callbacks.as_today(data))

    def _call_back(self, data: Any) -> None:
        """The retry's own recording has today's names."""
        data = self._callbacks.as_today(data)
        gate.call_back(OTHER, data, self._callbacks.give, data, False)

    def _call(self, fed: Call, call: Call, tk: Any, /, *args: Any) -> Any:
        if serves_events(args):
            self._callbacks.fire_new_timers(self._retry.seconds)
        return fed(tk, *args)

    def _on_own_thread(self, fed: Call, call: Call, tk: Any, /, *args: Any) -> Any:
        if not self._calls.has_mirror(tk):
            return fed(tk, *args)
        self._calls.catch_up()
        return really(fed, call, tk, *args)

    def _show(self) -> None:
        self._calls.catch_up()
        self._window.show_unheard()

    def _hand_over(self) -> None:
        for call in self._calls.postponed.values():
            call()
        self._callbacks.known.clear()
        self._timers.start_all(self._retry.seconds)
        self._window.let_go_of_all()
        if self._calls.fields and not self._has_fields:
            explain(_OLDER)
