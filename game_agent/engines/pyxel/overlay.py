"""The overlay, in the window's own pixels, and not in the game's few large ones.

No Python runs between Pyxel's painting of the window and its swap. So the overlay is drawn first, and
OpenGL's depth test, which Pyxel never touches, keeps that painting off it.
"""

from functools import cache

from ..kit import EngineServices, Sdl2, opengl_function
from .layout import Layout

_DEPTH_TEST, _DEPTH_BUFFER, _LESS, _ALWAYS = 0x0B71, 0x0100, 0x0201, 0x0207
_ALPHA_TEST, _GREATER = 0x0BC0, 0x0204
_RGBA, _BYTES = 0x1908, 0x1401
_NO_OVERLAY = "Pyxel's window shows no overlay where Pyxel hides its SDL, or draws with OpenGL ES"


class Overlay:
    def __init__(self, layout: Layout, sdl: Sdl2 | None, services: EngineServices) -> None:
        self._layout, self._sdl, self._services = layout, sdl, services
        self._is_covering = False
        library = sdl.library if sdl else ""
        self._gl = cache(lambda *which: opengl_function(library, "SDL_GL_GetProcAddress", *which))

    def cover(self) -> None:
        """Just before Pyxel paints."""
        self._layout.measure()
        sdl, gl, (width, height) = self._sdl, self._gl, self._layout.window
        if not (patches := self._services.patches(width, height)) or (sdl and not sdl.window_size()):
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
