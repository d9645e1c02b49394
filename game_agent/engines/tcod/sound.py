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
        self._paused: set[int] = set()  # by a stop, which the game is not told
        self._wishes: SimpleQueue[bool] = SimpleQueue()
        library.wrap(services.patcher, "SDL_OpenAudioDevice", self._on_open)
        library.wrap(services.patcher, "SDL_AudioDevicePaused", self._is_paused)
        library.wrap(services.patcher, "SDL_PauseAudioDevice", self._on_pause)

    def _is_paused(self, is_paused: Call, device: int) -> bool:
        """It looks twice, since a stop may begin or end meanwhile."""
        return device not in self._paused and bool(is_paused(device)) and device not in self._paused

    def _on_pause(self, pause: Call, device: int) -> Any:
        self._paused.discard(device)
        return pause(device)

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
        while True:
            if self._wishes.get():
                for device in list(self._devices):
                    if not self._c.SDL_AudioDevicePaused(device):
                        self._paused.add(device)
                        self._c.SDL_PauseAudioDevice(device)
            else:
                for device in list(self._paused):
                    self._c.SDL_ResumeAudioDevice(device)
                    self._paused.discard(device)
