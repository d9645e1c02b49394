"""A second OpenGL context on SDL's current window. It shares the pixels, and none of the game's state."""

import ctypes
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import c_int, c_void_p

# SDL's attributes for the oldest kind, which draws pixels with no shader: version, flags, profile, sharing.
_PLAIN = {17: 2, 18: 1, 20: 0, 21: 0, 22: 0}


class SecondContext:
    def __init__(self, library: str) -> None:
        self._sdl = sdl = ctypes.CDLL(library)
        for function in (sdl.SDL_GL_GetCurrentWindow, sdl.SDL_GL_GetCurrentContext, sdl.SDL_GL_CreateContext):
            function.restype = c_void_p
        self._own: int | None = None

    @contextmanager
    def current(self) -> Iterator[bool]:
        """Gives False if this thread has no context, or the driver has none of that kind."""
        sdl = self._sdl
        window, games = c_void_p(sdl.SDL_GL_GetCurrentWindow()), c_void_p(sdl.SDL_GL_GetCurrentContext())
        if not (window and games):
            yield False
            return
        try:
            if self._own is None:
                self._own = self._create(window)
            yield bool(self._own) and sdl.SDL_GL_MakeCurrent(window, c_void_p(self._own)) == 0
        finally:
            sdl.SDL_GL_MakeCurrent(window, games)

    def _create(self, window: c_void_p) -> int:
        sdl = self._sdl
        with ExitStack() as restore:
            for attribute, value in _PLAIN.items():
                before = c_int()
                if sdl.SDL_GL_GetAttribute(attribute, ctypes.byref(before)) == 0:
                    restore.callback(sdl.SDL_GL_SetAttribute, attribute, before)
                    sdl.SDL_GL_SetAttribute(attribute, value)
            return sdl.SDL_GL_CreateContext(window) or 0

    def delete(self) -> None:
        """While its window is still there."""
        own, self._own = self._own, None
        if own:
            self._sdl.SDL_GL_DeleteContext(c_void_p(own))
