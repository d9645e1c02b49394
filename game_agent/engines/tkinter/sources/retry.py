"""Tk in a retry. Its windows are real from the start, but only the recording calls the game."""

from typing import Any

from ...kit import Retry, explain, gate, really
from ..frames import TURN
from ..interpreters import ALL_WIDGETS, Call, interpreters
from ..timers import Timers
from ..window import Window
from .callbacks import CALLED, OF_A_TURN, Callbacks
from .calls import CREATE, DRAW, TIMER, Calls

_HAS_FIELDS = f"""{ALL_WIDGETS}
    set classes [lmap it $all {{winfo class $it}}]
    if {{[regexp {{Entry|Text|Listbox|Scale|Spinbox|Combobox|Checkbutton|Radiobutton}} $classes]}} {{list 1}}
"""
_FIELDS = (
    "what the player had typed or chosen in Tk's widgets is back only where the game has read its variable"
)


class TkRetry:
    def __init__(
        self, retry: Retry, calls: Calls, callbacks: Callbacks, timers: Timers, window: Window
    ) -> None:
        self._retry, self._calls, self._timers, self._window = retry, calls, timers, window
        self._callbacks = callbacks
        retry.use(really, CREATE, CALLED.name, "tkinter.loadtk")
        retry.use(self._turn, TURN.name)
        retry.callbacks[OF_A_TURN] = lambda data: None
        retry.use(self._on_own_thread, DRAW, TIMER)
        retry.patcher.replace(callbacks, "on_event", window.follow)
        retry.showing.add(self._show)
        retry.arriving.add(self._hand_over)

    def _turn(self, fed: Call, call: Call, /, *args: Any) -> bool:
        if data := self._retry.recorded(CALLED.name):
            gate.call_back(OF_A_TURN, None, self._callbacks.give_turn, data)
        return True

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
        if any(each.run(_HAS_FIELDS) for each in interpreters.with_windows()):
            explain(_FIELDS)
