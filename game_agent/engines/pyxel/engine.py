"""Pyxel's side of the seam."""

import sys
from collections.abc import Callable
from contextlib import suppress
from threading import get_ident
from types import ModuleType
from typing import Any

from ..kit import (
    Canvas,
    DesktopCanvas,
    Drawing,
    Engine,
    EngineServices,
    Patcher,
    Retry,
    Screenshot,
    Sdl2,
    gate,
    views,
)
from .drawing import DrawCalls, Viewing
from .layout import Layout
from .loop import Loop
from .overlay import Overlay
from .pictures import Pictures
from .speaker import Speaker
from .window import Window

_NO_SDL = (
    "this build of Pyxel hides its SDL, so a stop neither serves its window nor pauses its sound, "
    "and Pyxel acts afterwards on its own keys, such as Esc, if they are pressed in that window; "
    "commands wait while it is minimized, and Esc ends a retry on its way"
)


class Pyxel(Engine):
    module = "pyxel"

    def recognises(self, module: Any) -> bool:
        return "btnp" in vars(module) and "VERSION" in vars(module)

    def lacks(self, module: Any) -> str | None:
        major, minor, *_ = module.VERSION.split(".")
        is_known = major == "2" and int(minor) >= 9
        return None if is_known else f"Pyxel {module.VERSION} is not supported: Hitstop needs 2.9"

    def install(self, module: Any, services: EngineServices) -> None:
        self._pyxel, self._services = module, services
        self._sdl: Sdl2 | None = None
        with suppress(AttributeError):
            self._sdl = Sdl2(module.pyxel_binding.__file__)
        self._window: Window | None = None
        # A game may call the binding itself, so that gets our patches too. This copy stays plain.
        self._native = native = ModuleType(module.pyxel_binding.__name__)
        vars(native).update(vars(module.pyxel_binding))
        self._pictures = Pictures(native, services)
        self._layout = layout = Layout(module, native, self._sdl, services)
        overlay = Overlay(layout, self._sdl, services)
        self._loop = Loop(module, native, services, layout, overlay, self._pictures)
        self._viewing = Viewing(module, self._pictures, services)
        self._patch_binding(services.patcher)
        views.update(self._pictures.views())  # only now, since Pyxel's classes do not bear its name
        services.ending.add(self._follow_scale)
        services.wrap(sys, "unraisablehook", self._on_unraisable)

    def _patch_binding(self, *patchers: Patcher) -> None:
        for patcher in patchers:
            patcher.catch_up_in(self._pyxel.pyxel_binding)

    def _follow_scale(self) -> None:
        self.pixels_per_unit = self._layout.scale

    def _on_unraisable(self, report: Callable[[Any], object], lost: Any) -> None:
        """Pyxel complains if the collector frees one of its objects on another thread, such as ours."""
        is_ours = get_ident() != self._services.thread and self._services.clock.exempts_thread()
        if not (is_ours and lost.exc_type is RuntimeError and "is unsendable" in str(lost.exc_value)):
            report(lost)

    def prepare_stops(self) -> None:
        if self._sdl:
            self._window = self.stopped_window = Window(self._sdl, self._services)
        self._loop.follow_input(self._window)
        self._patch_binding(self._services.patcher)

    def follow_drawing(self, patcher: Patcher) -> Drawing:
        drawing = DrawCalls(self._pyxel, self._services, self._layout, self._pictures, self._viewing, patcher)
        self._patch_binding(patcher)
        return drawing

    # Recording.

    def declare_sources(self) -> None:
        from .sources import declare

        self._loop.follow_input(self._window)
        declare(self._pyxel, self._native, self._services, self._loop)
        self._patch_binding(self._services.patcher, gate.patcher)

    def prepare_retry(self, retry: Retry) -> None:
        from .retry import PyxelRetry

        PyxelRetry(retry, self._pyxel, self._native, self._loop, self._window, Speaker(self._sdl))
        self._patch_binding(retry.patcher)

    def can_fork(self) -> bool:
        return sys.platform == "linux"

    def prepare_fork(self) -> None:
        if self._sdl:
            self._sdl.close_devices(self._sdl.playing_devices())

    def picture(self, part: int, parts: int) -> bytes | None:
        return self._pictures.band(part, parts)

    def screenshot(self) -> Screenshot | None:
        return self._pictures.screenshot(self._layout.scale)

    def canvas(self) -> Canvas | None:
        if not self._sdl:
            return None
        if handle := self._sdl.x11_window():
            return DesktopCanvas(handle, is_x11=True)
        return None if self._sdl.window_size() else Canvas()

    # A stop.

    def silence(self) -> Callable[[], object] | None:
        (speaker := Speaker(self._sdl)).pause()
        return speaker.resume

    def hold(self) -> None:
        self._loop.on_stop()
        super().hold()
        if not self._window and any(self._services.size):
            self._services.explain(_NO_SDL)
