"""The windows of a replay. Each is real enough to draw in, but is never shown and never asked for events."""

import sys
from collections import deque
from importlib import import_module
from typing import Any

from ...kit import as_game, declare_after_import, gate, give_up, intercept, native_function, nothing
from ..pump import is_x11
from ..versions import current_context, is_3, opengl, swap_name
from .doors import Call

NEEDS = "a replay of a pyglet game has to draw, so it needs a display, or EGL on Linux"


def go_headless_without_display(options: Any) -> None:
    if sys.platform not in ("win32", "darwin") and not _has_display():
        try:
            native_function("libEGL.so.1", "eglInitialize")
        except OSError:
            give_up(NEEDS)
        options.headless = True
        if is_3():
            declare_after_import("pyglet.config.gl.egl", _choose_true_colour)
        else:  # `pyglet.input` takes it for granted that this has been imported
            gate.patcher.after_import("pyglet.input.base", lambda _: import_module("pyglet.window.xlib"))


def _choose_true_colour(egl: Any) -> None:
    """As a desktop's window has, where EGL would offer another depth first."""
    offers: list[Any] = []

    def on_offer(init: Call, offer: Any, /, *args: Any) -> None:
        init(offer, *args)
        offers.append(offer)

    def on_match(match: Call, /, *args: Any) -> Any:
        try:
            first = match(*args)
            return next(
                (it for it in offers if (it.red_size, it.green_size, it.blue_size) == (8, 8, 8)), first
            )
        finally:
            offers.clear()

    intercept(egl.EGLSurfaceConfig, "__init__", on_offer)
    intercept(egl, "match", on_match)


def _has_display() -> bool:
    try:  # the connection stays open, since a server may reset when its last client leaves
        return bool(native_function("libX11.so.6", "XOpenDisplay")(None))
    except OSError:
        return False


class Hidden:
    def __init__(self, module: Any) -> None:
        platform, self._base = module.Window, module.BaseWindow
        self._create, self._close, self._set_size = platform._create, platform.close, platform.set_size
        self._options = sys.modules["pyglet"].options
        self._open: dict[int, tuple[Any, tuple[int, int]]] = {}  # by id: each, kept alive, and its true size
        self._swaps: dict[type, Call] = {}  # by the class of context
        self._is_destroying = False
        intercept(self._base, "close", self._on_closing)
        if self._options.headless:  # as the recorded run's platform has them
            gate.patcher.replace(platform, "set_caption", _set_caption)
            gate.patcher.replace(platform, "get_caption", self._base.caption.fget)
            gate.patcher.replace(platform, "get_size", _get_size)
            gate.patcher.replace(platform, "set_mouse_position", nothing)

    def create(self, window: Any) -> None:
        try:
            self._quietly(self._create, window)
        except Exception as error:
            give_up(f"{NEEDS} ({error})")
        self._open[id(window)] = window, (window._width, window._height)
        if (kind := type(window._context)) not in self._swaps:
            self._swaps[kind] = getattr(kind, swap_name())
            gate.patcher.stand_in(kind, swap_name(), _flush)

    def fit(self, window: Any) -> None:
        """Makes what is drawn in as large as the window says that it is."""
        size = window._width, window._height
        if id(window) in self._open and self._open[id(window)][1] != size:
            self._open[id(window)] = window, size
            self._quietly(self._renew_surface if self._options.headless else self._resize, window)
            window._width, window._height = size

    def destroy(self, window: Any) -> None:
        """The platform's part of `close`."""
        self._open.pop(id(window), None)
        self._is_destroying = True
        try:
            self._quietly(self._close, window)
        finally:
            self._is_destroying = False

    def _on_closing(self, close: Call, window: Any) -> None:
        if not self._is_destroying:
            as_game(close, window)

    def _resize(self, window: Any) -> None:
        requested = window.get_requested_size()
        is_scaled = sys.platform == "win32" and self._options.dpi_scaling in ("scaled", "stretch")
        scale = window.scale if is_scaled else 1
        self._set_size(window, round(window._width / scale), round(window._height / scale))
        window._requested_width, window._requested_height = requested
        if is_x11(window):
            xlib = sys.modules["pyglet.window.xlib"].xlib
            xlib.XSync(window._x_display, True)  # which also drops the events that nobody reads
        elif hasattr(window, "_view_hwnd"):  # which follows its frame only at an event
            window._update_view_location(window._width, window._height)
        current = current_context()
        window._context.set_current()
        window._context.set_vsync(False)
        self._swaps[type(window._context)](window._context)  # only now does a driver look at the size
        if current:
            current.set_current()

    def _renew_surface(self, window: Any) -> None:
        egl, prefix = ("pyglet.libs.egl", "egl_") if is_3() else ("pyglet.libs.egl.egl", "_egl_")
        current, old = current_context(), getattr(window, f"{prefix}surface")
        setattr(window, f"{prefix}surface", None)
        self._create(window)
        sys.modules[egl].eglDestroySurface(getattr(window, f"{prefix}display_connection"), old)
        if current:
            current.set_current()

    def _quietly(self, call: Call, window: Any) -> None:
        before = window._event_queue, window._visible, window._fullscreen
        window._event_queue, window._visible, window._fullscreen = deque(), False, False
        window.dispatch_event = nothing
        try:
            gate.unrecorded(call, window)
        finally:
            del window.dispatch_event
            window._event_queue, window._visible, window._fullscreen = before


def _flush(context: object) -> None:
    """In place of a swap, which may wait for a screen."""
    opengl().glFlush()


def _set_caption(window: Any, caption: str | None) -> None:
    window._caption = caption or ""


def _get_size(window: Any) -> tuple[int, int]:
    if sys.modules["pyglet"].options.dpi_scaling == "stretch":
        return int(window._width / window.scale), int(window._height / window.scale)
    return window._width, window._height
