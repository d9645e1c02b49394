"""Pyxel in a retry. Its window is real from the start, and shows a few of the frames that pass."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import Retry, as_game, gate, really
from .loop import Loop
from .sources import FRESH, new_seed
from .speaker import Speaker
from .window import Window

_Call = Callable[..., Any]


class PyxelRetry:
    def __init__(
        self, retry: Retry, pyxel: Any, native: Any, loop: Loop, window: Window | None, speaker: Speaker
    ) -> None:
        self._native, self._loop, self._window, self._speaker = native, loop, window, speaker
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
            self._speaker.pause()
            play(*args, **kwargs)

    def _on_seed(self, rseed: _Call, /, *args: Any, **kwargs: Any) -> None:
        self._has_own_seed = True
        as_game(rseed, *args, **kwargs)

    def _show(self) -> None:
        if self._window:
            self._window.let_retry_pass(True)
        self._loop.show_fed_frame()
        self._speaker.pause()  # Pyxel starts the sound when it hears that its window is shown

    def _hand_over(self) -> None:
        if self._window:
            self._window.let_retry_pass(False)
        self._speaker.resume()
        if not self._has_own_seed:
            gate.call_back(FRESH, seed := new_seed(), self._native.rseed, seed)
