"""Touch screens, pens and keyboards that Kivy reads past SDL. What is begun in a stop is not the game's."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import EngineServices, as_game
from .sdl import Call


def device_of(provider: object) -> str:
    """Empty for the mouse, which is SDL's, and for a provider of the game's own."""
    family, _, name = type(provider).__module__.rpartition(".")
    return name if family == "kivy.input.providers" and name != "mouse" else ""


def waiting_keys_of(provider: object) -> list[Any]:
    """`hidinput` gives these, and its pointer's moves, straight to the window. A thread of its appends."""
    return getattr(provider, "dispatch_queue", [])


def _providers() -> list[Any]:
    loop = getattr(sys.modules.get("kivy.base"), "EventLoop", None)
    return [each for each in loop.input_providers if device_of(each)] if loop else []


class Devices:
    def __init__(self, services: EngineServices) -> None:
        self._services = services
        self._was_stopped = False
        self._unheard: set[int] = set()  # touches that are still down
        self._unheard_keys: set[int] = set()
        services.after_import("kivy.base", self._hook)

    def _hook(self, module: Any) -> None:
        self._services.wrap(module.EventLoopBase, "dispatch_input", self._read)
        self._services.wrap(module.EventLoopBase, "_dispatch_input", self._queue)

    def hold(self) -> Callable[[], None]:
        """Returns what ends the stop. The keys that wait already are the game's, and may be on their way."""
        self._was_stopped = True
        queues = [(queue, len(queue)) for queue in map(waiting_keys_of, _providers())]

        def release() -> None:
            for queue, start in queues:
                self._sift_keys(queue, start, is_of_stop=True)

        return release

    def _read(self, read: Call, loop: Any) -> None:
        was_stopped, self._was_stopped = self._was_stopped, False
        for provider in _providers() if was_stopped or self._unheard_keys else ():
            self._sift_keys(waiting_keys_of(provider), 0, is_of_stop=False)
            if was_stopped:
                as_game(provider.update, dispatch_fn=partial(self._sift, loop))
        read(loop)

    def _sift_keys(self, queue: list[Any], start: int, *, is_of_stop: bool) -> None:
        events = queue[start:]
        queue[start : start + len(events)] = [it for it in events if self._is_heard(it, is_of_stop)]

    def _is_heard(self, event: tuple[str, Any], is_of_stop: bool) -> bool:
        """Such a keyboard has no focus, so even a key that is still down may be one typed to the host."""
        name, details = event
        if name == "key_down" and is_of_stop:
            self._unheard_keys.add(details[1])
        elif name == "key_up" and details[1] in self._unheard_keys:
            self._unheard_keys.remove(details[1])
            return False
        return name == "key_up" or not is_of_stop

    def _sift(self, loop: Any, kind: str, touch: Any) -> None:
        if kind == "begin":
            self._unheard.add(touch.uid)
        loop._dispatch_input(kind, touch)

    def _queue(self, queue: Call, loop: Any, kind: str, touch: Any) -> None:
        if not (self._unheard and touch.uid in self._unheard):
            queue(loop, kind, touch)
        elif kind == "end":
            self._unheard.remove(touch.uid)
