"""Pyxel in a retry. Its window is real from the start, and shows a few of the frames that pass."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import Retry, Sdl2, as_game, gate, really
from .loop import Loop
from .sources import FRESH, new_seed

_Call = Callable[..., Any]


class PyxelRetry:
    def __init__(self, retry: Retry, pyxel: Any, loop: Loop, sdl: Sdl2 | None) -> None:
        self._native, self._loop, self._sdl = pyxel.pyxel_binding, loop, sdl
        self._paused: list[int] = []
        self._has_own_seed = False
        retry.use(really, "pyxel.user_data_dir")
        for owner, name, position in ((pyxel, "play", 3), (pyxel, "playm", 2), (pyxel.Channel, "play", 3)):
            retry.patcher.wrap(owner, name, partial(self._play, position))
        retry.patcher.wrap(pyxel, "rseed", self._on_seed)
        retry.showing.add(self._show)
        retry.arriving.add(self._hand_over)

    def _play(self, position: int, play: _Call, /, *args: Any, **kwargs: Any) -> None:
        """Only an endless sound is still due at the arrival."""
        if args[position] if len(args) > position else kwargs.get("loop"):
            self._silence()
            play(*args, **kwargs)

    def _silence(self) -> None:
        if self._sdl:
            self._paused += self._sdl.playing_devices()
            self._sdl.pause_devices(self._paused, True)

    def _on_seed(self, rseed: _Call, /, *args: Any, **kwargs: Any) -> None:
        self._has_own_seed = True
        as_game(rseed, *args, **kwargs)

    def _show(self) -> None:
        self._loop.show_fed_frame()
        self._silence()  # Pyxel starts the sound when it hears that its window is shown

    def _hand_over(self) -> None:
        if self._sdl:
            self._sdl.pause_devices(self._paused, False)
        if not self._has_own_seed:
            gate.call_back(FRESH, seed := new_seed(), self._native.rseed, seed)
