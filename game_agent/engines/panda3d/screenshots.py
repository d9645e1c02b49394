"""What a Panda3D window shows."""

import sys
from typing import Any

from ..kit import Canvas, DesktopCanvas, Screenshot, gate


def screenshot_of(output: Any) -> Screenshot | None:
    """Of a window or buffer that has just been drawn."""
    if not output.isActive() or not (shot := gate.unrecorded(output.getScreenshot)):
        return None
    pixels = bytes(shot.getRamImageAs("RGBA"))
    return Screenshot(shot.getXSize(), shot.getYSize(), pixels, is_bottom_up=True)


def canvas_of(core: Any, window: Any) -> Canvas | None:
    if not isinstance(window, core.GraphicsWindow) or window.isClosed():
        return Canvas()
    handle = window.getWindowHandle()
    is_x11 = "x11" in handle.getOsHandle().getType().getName().lower()
    return DesktopCanvas(handle.getIntHandle(), is_x11=is_x11) if is_x11 or sys.platform == "win32" else None
