"""Draws the overlay in an OpenGL context of ours, so that Kivy's has nothing to notice."""

import sys
from collections.abc import Sequence
from functools import cache, cached_property
from typing import Any

from ..kit import EngineServices, OverlayPatch, SecondContext, opengl_function
from .sdl import sdl_library

_RGBA, _BYTES, _ALPHA_TEST, _GREATER = 0x1908, 0x1401, 0x0BC0, 0x0204


def read_pixels(left: int, bottom: int, width: int, height: int) -> bytes:
    """RGBA, with the bottom row first."""
    gl = sys.modules["kivy.graphics.opengl"]
    return bytes(gl.glReadPixels(left, bottom, width, height, _RGBA, _BYTES)) if width and height else b""


@cache
def _gl(name: str, arguments: str) -> Any:
    return opengl_function(sdl_library(), "SDL_GL_GetProcAddress", name, arguments)


class Painter:
    def __init__(self, services: EngineServices) -> None:
        self._services = services
        self._under: list[tuple[int, int, int, int, bytes]] = []

    @cached_property
    def _context(self) -> SecondContext:
        return SecondContext(sdl_library())

    def cover(self, patches: Sequence[OverlayPatch], window: Any) -> bool:
        zoom, height = window._density, window._size[1]
        boxes = [(it.x, height - it.y - it.height, it.width, it.height) for it in patches]
        areas = [[round(part * zoom) for part in box] for box in boxes]
        self._under = [(x, y, across, up, read_pixels(x, y, across, up)) for x, y, across, up in areas]
        with self._context.current() as is_current:
            if not is_current:
                self._services.explain("the overlay needs OpenGL 2.1, which this window's driver lacks")
                return False
            _gl("glEnable", "i")(_ALPHA_TEST)
            _gl("glAlphaFunc", "if")(_GREATER, 0)
            _gl("glPixelZoom", "ff")(zoom, -zoom)
            for patch, (left, bottom, _, up) in zip(patches, areas, strict=True):
                _draw(left, bottom + up, patch.width, patch.height, patch.rgba)
        return True

    def uncover(self) -> None:
        """`Window.screenshot` reads what the swap has left."""
        with self._context.current() as is_current:
            if is_current:
                _gl("glDisable", "i")(_ALPHA_TEST)
                _gl("glPixelZoom", "ff")(1, 1)
                for area in self._under:
                    _draw(*area)


def _draw(x: int, y: int, width: int, height: int, rgba: bytes) -> None:
    _gl("glWindowPos2i", "ii")(x, y)
    _gl("glDrawPixels", "iiiip")(width, height, _RGBA, _BYTES, rgba)
