"""Kivy in a retry. Its window is real from the start, but its input is the recording's."""

from typing import Any

from ...kit import Retry, as_recorded, nothing, really
from ..mixer import ALL, is_open, mix, resume
from ..sdl import NATIVE, Call, open_window
from ..window import Window
from .window import PREFIX

_FULL_VOLUME = 128  # of a channel. Kivy sets only that of a sound.
_AS_RECORDED = ("get_relative_mouse_pos", "get_window_pos", "minimize_window", "raise_window", "wait_event")


class KivyRetry:
    def __init__(self, retry: Retry, window: Window) -> None:
        self._retry, self._window = retry, window
        self._swap: Call = nothing
        self._has_drawn = False
        retry.use(really, PREFIX)
        retry.use(as_recorded, *(PREFIX + name for name in _AS_RECORDED))
        retry.use(self._poll, PREFIX + "poll")
        retry.postpone(PREFIX + "grab_mouse")
        retry.patcher.after_import(NATIVE, self._leave_out_swaps)
        retry.showing.add(self._show)
        retry.arriving.add(self._hand_over)

    def _poll(self, fed: Call, call: Call, storage: Any) -> Any:
        if event := fed(storage):
            self._window.follow(event)
        elif event is False:
            self._window.drop_events()
        return event

    def _leave_out_swaps(self, module: Any) -> None:
        """One may wait for the screen."""
        self._swap = module._WindowSDL2Storage.flip
        self._retry.patcher.stand_in(module._WindowSDL2Storage, "flip", lambda _: self._note_frame())

    def _note_frame(self) -> None:
        self._has_drawn = True

    def _show(self) -> None:
        if self._has_drawn and (window := open_window()):
            self._has_drawn = False
            self._swap(window._win)

    def _hand_over(self) -> None:
        self._window.let_go_of_all()
        if is_open():
            mix("Volume")(ALL, _FULL_VOLUME)
            resume()
