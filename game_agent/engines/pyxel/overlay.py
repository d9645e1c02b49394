"""The overlay, in the window's own pixels, and not in the game's few large ones.

No Python runs between Pyxel's painting of the window and its swap. So the overlay is drawn first, and
OpenGL's depth test, which Pyxel never touches, keeps that painting off it.
"""

from functools import cache
from typing import Any

from ..kit import EngineServices, Sdl2, opengl_function

_DEPTH_TEST, _DEPTH_BUFFER, _LESS, _ALWAYS = 0x0B71, 0x0100, 0x0201, 0x0207
_ALPHA_TEST, _GREATER = 0x0BC0, 0x0204
_RGBA, _BYTES = 0x1908, 0x1401
_NO_OVERLAY = "Pyxel's window shows no overlay where Pyxel hides its SDL, or draws with OpenGL ES"


class Overlay:
    def __init__(self, native: Any, sdl: Sdl2 | None, services: EngineServices) -> None:
        self.scale = 1.0  # the window's pixels for one of the game's
        self.recorded_size: tuple[int, int] | None = None  # of the window, which a replay lacks
        self._native, self._sdl, self._services = native, sdl, services
        self._is_covering = False
        library = sdl.library if sdl else ""
        self._gl = cache(lambda *which: opengl_function(library, "SDL_GL_GetProcAddress", *which))

    def window_size(self) -> tuple[int, int] | None:
        return self._sdl.window_size() if self._sdl else None

    def cover(self) -> None:
        """Just before Pyxel paints."""
        sdl, gl, screen = self._sdl, self._gl, (self._native.width, self._native.height)
        window = self.window_size()
        width, height = window or self.recorded_size or screen
        self.scale = max(min(width / (screen[0] or 1), height / (screen[1] or 1)), 1.0)
        if not (patches := self._services.patches(width, height)) or (sdl and not window):
            return
        if not sdl or sdl.has_opengl_es():
            self._services.explain(_NO_OVERLAY)
            return
        self._is_covering = True
        gl("glUseProgram", "i")(0)  # Pyxel chooses its own in each frame
        gl("glViewport", "iiii")(0, 0, width, height)
        gl("glClear", "i")(_DEPTH_BUFFER)
        gl("glEnable", "i")(_DEPTH_TEST)
        gl("glDepthFunc", "i")(_ALWAYS)
        gl("glPixelZoom", "ff")(1, -1)
        gl("glEnable", "i")(_ALPHA_TEST)
        gl("glAlphaFunc", "if")(_GREATER, 0)
        for each in patches:
            gl("glWindowPos2i", "ii")(each.x, height - each.y)
            gl("glDrawPixels", "iiiip")(each.width, each.height, _RGBA, _BYTES, each.rgba)
        gl("glDisable", "i")(_ALPHA_TEST)
        gl("glDepthFunc", "i")(_LESS)

    def uncover(self) -> None:
        if self._is_covering:
            self._is_covering = False
            self._gl("glDisable", "i")(_DEPTH_TEST)
