"""Where the game's screen lies in the window. Pyxel does not tell, so this works it out as Pyxel does."""

from collections.abc import Callable
from typing import Any

from ..kit import Box, EngineServices, Sdl2

_WHOLE, _FITTING, _UNKNOWN = "whole", "fitting", "unknown"  # the ways to scale


class Layout:
    def __init__(self, pyxel: Any, native: Any, sdl: Sdl2 | None, services: EngineServices) -> None:
        self.window = 0, 0  # its size. Where there is none, the recorded one's or the screen's.
        self.scale = 1.0  # the window's pixels for one of the game's
        self.is_known = True
        self._native, self._sdl = native, sdl
        self._way = _FITTING
        self._players_way: str | None = None  # if it has changed since the last `save`
        self._recorded_window: tuple[int, int] | None = None
        self._pad_chord = [getattr(native, f"GAMEPAD1_BUTTON_{letter}") for letter in "ABXY"]
        services.wrap(pyxel, "integer_scale", self._on_integer_scale)

    def _on_integer_scale(self, call: Callable[[bool], None], /, enabled: bool) -> None:
        call(enabled)
        self._way = _WHOLE if enabled else _FITTING

    def follow_shortcuts(self) -> None:
        """After a poll. Pyxel forgets the press that it acts on, and only a key's stays in `input_keys`."""
        native = self._native
        if native.btn(native.KEY_ALT):
            if native.KEY_8 in native.input_keys and not native.btn(native.KEY_SHIFT):
                other = {_WHOLE: _FITTING, _FITTING: _WHOLE}.get(self._way, _UNKNOWN)
                self._way = self._players_way = other
        elif all(map(native.btn, self._pad_chord)):
            self._way = self._players_way = _UNKNOWN

    def save(self) -> list[Any]:
        way, self._players_way = self._players_way, None
        return [self._real_window(), way]

    def load(self, data: list[Any]) -> None:
        self._recorded_window, way = data
        if way:
            self._way = self._players_way = way
            self._native.integer_scale(way == _WHOLE)

    def _real_window(self) -> tuple[int, int] | None:
        return self._sdl.window_size() if self._sdl else None

    def measure(self) -> None:
        """At a frame's end."""
        screen = self._native.width, self._native.height
        self.window = width, height = self._real_window() or self._recorded_window or screen
        fitting = max(min(width / (screen[0] or 1), height / (screen[1] or 1)), 1.0)
        self.scale = float(int(fitting)) if self._way == _WHOLE else fitting
        self.is_known = self._way != _UNKNOWN or fitting.is_integer()

    def to_window(self, box: Box) -> Box:
        (x, y, width, height), scale = box, self.scale
        left, top = self._corner()
        return left + x * scale, top + y * scale, width * scale, height * scale

    def to_screen(self, x: float, y: float) -> tuple[int, int]:
        left, top = self._corner()
        return int((x - left) / self.scale), int((y - top) / self.scale)

    def _corner(self) -> tuple[int, int]:
        (across, down), native = self.window, self._native
        return (across - int(native.width * self.scale)) // 2, (down - int(native.height * self.scale)) // 2
