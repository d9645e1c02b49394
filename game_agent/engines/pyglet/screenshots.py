"""What a pyglet window shows."""

import sys
from typing import Any

from ..kit import Canvas, DesktopCanvas, Screenshot, gate
from .pump import is_x11
from .versions import current_context, has_opengl_3


def screenshot_of(window: Any) -> Screenshot | None:
    """For a replay, which never swaps, so that its back buffer still has the frame."""
    from .sources.pictures import read_band

    size = gate.unrecorded(window.get_framebuffer_size)
    if not all(size) or current_context() is not window._context or not has_opengl_3(window._context):
        return None
    return Screenshot(size[0], size[1], gate.unrecorded(read_band, window, 0, 1), is_bottom_up=True)


def canvas_of(window: Any) -> Canvas | None:
    if is_x11(window):
        return DesktopCanvas(window._window, is_x11=True)
    if hasattr(window, "_view_hwnd"):
        return DesktopCanvas(window._view_hwnd, is_x11=False)
    return Canvas() if sys.modules["pyglet"].options.headless else None
