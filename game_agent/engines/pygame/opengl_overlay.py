"""The overlay on an OPENGL display. It is drawn in a context of ours, so the game's has nothing to notice."""

from collections.abc import Sequence
from functools import cache, partial
from typing import Any

from ..kit import OverlayPatch, SecondContext, opengl_function, read_back_buffer
from .screenshots import FINDER, sdl_library

_RGBA, _BYTES, _ALPHA_TEST, _GREATER = 0x1908, 0x1401, 0x0BC0, 0x0204


class OpenGLOverlay:
    def __init__(self, pygame: Any) -> None:
        self._library = sdl_library(pygame)
        self._context = SecondContext(self._library)
        self._gl = cache(partial(opengl_function, self._library, FINDER))
        self._under: tuple[int, int, bytes] | None = None

    def cover(self, patches: Sequence[OverlayPatch], width: int, height: int) -> bool:
        gl = self._gl
        with self._context.current() as is_current:
            if is_current:
                self._under = width, height, read_back_buffer(self._library, FINDER, width, height)
                gl("glEnable", "i")(_ALPHA_TEST)
                gl("glAlphaFunc", "if")(_GREATER, 0)
                for each in patches:
                    self._draw(each.x, height - each.y, -1, each.width, each.height, each.rgba)
        return is_current

    def uncover(self) -> None:
        """For a game that draws on top of its last frame, where the driver keeps it."""
        under, self._under = self._under, None
        with self._context.current() as is_current:
            if is_current and under:
                self._gl("glDisable", "i")(_ALPHA_TEST)
                self._draw(0, 0, 1, *under)

    def close(self) -> None:
        self._context.delete()
        self._gl.cache_clear()

    def _draw(self, x: int, y: int, way: int, width: int, height: int, rgba: bytes) -> None:
        self._gl("glWindowPos2i", "ii")(x, y)
        self._gl("glPixelZoom", "ff")(1, way)
        self._gl("glDrawPixels", "iiiip")(width, height, _RGBA, _BYTES, rgba)
