"""Pauses the sound, and later resumes just what it has paused."""

from ..kit import Sdl2


class Speaker:
    def __init__(self, sdl: Sdl2 | None) -> None:
        self._sdl = sdl
        self._paused: list[int] = []

    def pause(self) -> None:
        if self._sdl and (devices := self._sdl.playing_devices()):
            self._sdl.pause_devices(devices, True)
            self._paused += devices

    def resume(self) -> None:
        if self._sdl and self._paused:
            self._sdl.pause_devices(self._paused, False)
            self._paused = []
