"""A tick is a turn of Kivy's loop. Kivy draws only in those in which something has changed."""

import sys
from typing import Any

from ..kit import EngineServices, OverlayPatch, Renderers, Screenshot, gate, safely
from .painter import Painter, read_pixels
from .sdl import NATIVE, PROVIDER, Call, desktop_canvas, open_window

_FRAMES_TO_SETTLE = 3  # a driver takes its time to follow a window's new size


class Frames:
    def __init__(self, services: EngineServices) -> None:
        self.band: bytes | None = None  # of this tick's picture, if a check is due
        self._services = services
        self._painter = Painter(services)
        self._shown: list[OverlayPatch] = []
        self._has_begun = self._has_drawn = self._is_stale = self._is_filtering = False
        self._size: tuple[int, int] | None = None
        self._unsettled = 0
        self._renderers = Renderers("Kivy")
        services.after_import("kivy.clock", self._hook_clock)
        services.after_import("kivy.base", lambda it: services.wrap(it.EventLoopBase, "idle", self._idle))
        services.after_import(NATIVE, lambda it: services.wrap(it._WindowSDL2Storage, "poll", self._poll))
        services.after_import(PROVIDER, self._hook_window)

    def _hook_clock(self, module: Any) -> None:
        self._services.wrap(module.ClockBaseBehavior, "pre_idle", self._before_wait)
        self._services.wrap(module.ClockBaseBehavior, "post_idle", self._after_wait)

    def _hook_window(self, module: Any) -> None:
        self._services.wrap(module.WindowSDL, "_event_filter", self._filter)
        self._services.wrap(module.WindowSDL, "flip", self._flip)
        self._services.wrap(module.WindowSDL, "mainloop", self._read_events)

    def _before_wait(self, plain: Call, clock: Any) -> None:
        plain(clock)
        self._services.clock.wait_begins()

    def _after_wait(self, plain: Call, /, *args: Any) -> Any:
        self._services.clock.wait_ends()
        self._has_begun = True
        return plain(*args)

    def _idle(self, idle: Call, loop: Any) -> Any:
        result = idle(loop)
        if not self._is_filtering:
            self._end_tick()
        return result

    def _filter(self, plain: Call, /, *event: Any) -> Any:
        """For a new size Kivy runs a frame from within a call of SDL's. That is no tick of its own."""
        before, self._is_filtering = (self._is_filtering, self._has_begun), True
        try:
            return plain(*event)
        finally:
            self._is_filtering, self._has_begun = before

    def _read_events(self, read: Call, window: Any) -> None:
        if self._has_begun:  # in `async_idle`, which is left unwrapped to keep us out of the game's task
            self._end_tick()
        read(window)

    def _end_tick(self) -> None:
        if not self._has_drawn and (window := open_window()):
            self._is_stale = self._services.patches(*window._size) != self._shown
        self._has_begun = self._has_drawn = False
        try:
            self._services.end_tick()
        finally:
            self.band = None

    def _poll(self, poll: Call, storage: Any) -> Any:
        """For a new overlay on a still picture, Kivy is asked to draw as the desktop would ask it."""
        if self._is_stale:
            self._is_stale = False
            return ("windowexposed",)
        return poll(storage)

    def _flip(self, flip: Call, window: Any) -> None:
        self._has_drawn = True
        self.band = safely(self._read_band, window) if gate.tape else None
        self._services.clock.waiting(self._show, flip, window)

    def _show(self, flip: Call, window: Any) -> None:
        self._shown = self._services.patches(*window._size)
        is_covered = self._shown and not gate.is_replay and safely(self._painter.cover, self._shown, window)
        if not gate.is_replay or self._unsettled:  # a driver looks at the window's size when it swaps
            flip(window)
        if is_covered:
            safely(self._painter.uncover)

    def _read_band(self, window: Any) -> bytes | None:
        size = width, height = _pixel_size(window)
        if self._size not in (None, size):
            self._unsettled = _FRAMES_TO_SETTLE
        elif self._unsettled and (not (canvas := desktop_canvas()) or canvas.size() == size):
            self._unsettled -= 1
        self._size = size
        if self._unsettled or not (due := self._services.picture_due()) or not self._is_comparable():
            return None
        bottom, top = (height * part // due[1] for part in (due[0], due[0] + 1))
        pixels = bytearray(read_pixels(0, bottom, width, top - bottom))
        pixels[3::4] = bytes(len(pixels) // 4)  # whether there is an alpha channel is up to the platform
        return bytes(pixels)

    def _is_comparable(self) -> bool:
        gl = sys.modules["kivy.graphics.opengl"]
        name, (samples,) = gl.glGetString(gl.GL_RENDERER), gl.glGetIntegerv(gl.GL_SAMPLES)
        return self._renderers.admits(f"{name.decode(errors='replace')} with {samples or 1}x sampling")

    def screenshot(self) -> Screenshot | None:
        """For a replay, which swaps only after a resize, so that its back buffer still has the last frame."""
        if not (self._size and all(self._size) and open_window()):
            return None
        return Screenshot(*self._size, read_pixels(0, 0, *self._size), is_bottom_up=True)


def _pixel_size(window: Any) -> tuple[int, int]:
    width, height = (round(side * window._density) for side in window._size)
    return width, height
