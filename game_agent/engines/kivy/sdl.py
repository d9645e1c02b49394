"""Kivy's window, and the SDL below it."""

import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from ..kit import DesktopCanvas, native_function

NATIVE = "kivy.core.window._window_sdl2"  # its one class makes every call of SDL's for the window
PROVIDER = "kivy.core.window.window_sdl2"
MIXER = "kivy.core.audio.audio_sdl2"
_DESKTOPS = ("WindowInfoX11", "WindowInfoWindows")
Call = Callable[..., Any]


def open_window() -> Any:
    """None unless it is SDL's."""
    window = getattr(getattr(sys.modules.get("kivy.base"), "EventLoop", None), "window", None)
    return window if type(window).__module__ == PROVIDER and getattr(window, "initialized", False) else None


def desktop_handle() -> tuple[int, bool] | None:
    """The window's, and whether it is X11's or else Windows'."""
    info = window._win.get_window_info() if (window := open_window()) else None
    kind = type(info).__name__
    return (info.window, kind == "WindowInfoX11") if info and kind in _DESKTOPS else None


def desktop_canvas() -> DesktopCanvas | None:
    return DesktopCanvas(handle[0], is_x11=handle[1]) if (handle := desktop_handle()) else None


def sdl_library() -> str:
    """Or one that links to it."""
    module = sys.modules.get(NATIVE) or sys.modules[MIXER]
    return "SDL2.dll" if sys.platform == "win32" else str(module.__file__)


@cache
def sdl_function(name: str) -> Callable[..., int]:
    return native_function(sdl_library(), name)
