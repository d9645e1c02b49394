"""Pauses the devices of `tcod.sdl.audio`."""

from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from ..kit import CffiLibrary, EngineServices, spawn
from .frames import Call


class Sound:
    def __init__(self, library: CffiLibrary, services: EngineServices) -> None:
        self._c = library.plain
        self._devices: list[int] = []  # SDL refuses the number of one that has been closed
        self._wishes: SimpleQueue[bool] = SimpleQueue()
        library.wrap(services.patcher, "SDL_OpenAudioDevice", self._on_open)

    def _on_open(self, open_device: Call, /, *args: Any) -> Any:
        if device := open_device(*args):
            if not self._devices:
                spawn(self._serve)
            self._devices.append(device)
        return device

    def pause(self) -> Callable[[], None] | None:
        if not self._devices:
            return None
        self._wishes.put(True)
        return lambda: self._wishes.put(False)

    def _serve(self) -> None:
        """On a thread of its own: SDL's may be parked in a callback of the game's, with the device's lock."""
        paused: list[int] = []
        while True:
            if self._wishes.get():
                paused += [it for it in self._devices if not self._c.SDL_AudioDevicePaused(it)]
                for device in paused:
                    self._c.SDL_PauseAudioDevice(device)
            else:
                while paused:
                    self._c.SDL_ResumeAudioDevice(paused.pop())
