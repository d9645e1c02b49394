"""Touch screens, pens and the like, which Kivy reads past SDL. A touch begun in a stop is not the game's."""

from functools import partial
from typing import Any

from ..kit import EngineServices, as_game
from .sdl import Call


def device_of(provider: object) -> str:
    """Empty for the mouse, which is SDL's, and for a provider of the game's own."""
    family, _, name = type(provider).__module__.rpartition(".")
    return name if family == "kivy.input.providers" and name != "mouse" else ""


def waiting_keys_of(provider: object) -> list[object]:
    """`hidinput` gives these, and its pointer's moves, straight to the window."""
    return getattr(provider, "dispatch_queue", [])


class Devices:
    def __init__(self, services: EngineServices) -> None:
        self.was_stopped = False
        self._services = services
        self._unheard: set[int] = set()  # touches that are still down
        services.after_import("kivy.base", self._hook)

    def _hook(self, module: Any) -> None:
        self._services.wrap(module.EventLoopBase, "dispatch_input", self._read)
        self._services.wrap(module.EventLoopBase, "_dispatch_input", self._queue)

    def _read(self, read: Call, loop: Any) -> None:
        was_stopped, self.was_stopped = self.was_stopped, False
        for provider in filter(device_of, loop.input_providers if was_stopped else ()):
            if waiting_keys_of(provider):
                self._services.explain("keys from Kivy's hidinput provider reach the game after a stop")
            as_game(provider.update, dispatch_fn=partial(self._sift, loop))
        read(loop)

    def _sift(self, loop: Any, kind: str, touch: Any) -> None:
        if kind == "begin":
            self._unheard.add(touch.uid)
        loop._dispatch_input(kind, touch)

    def _queue(self, queue: Call, loop: Any, kind: str, touch: Any) -> None:
        if not (self._unheard and touch.uid in self._unheard):
            queue(loop, kind, touch)
        elif kind == "end":
            self._unheard.remove(touch.uid)
