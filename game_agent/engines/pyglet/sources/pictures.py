"""The frame that a check compares. A swap loses it, so it is read just before, and only when a check is due.

One band of rows is read and not every n-th row, since each read waits for the graphics card.
"""

from contextlib import ExitStack
from typing import Any

from ...kit import EngineServices, Renderers, gate, intercept, true_time
from ..versions import current_context, has_opengl_3, is_3, opengl
from .doors import Call, Doors

_PACKING = {"ALIGNMENT": 1, "ROW_LENGTH": 0, "SKIP_ROWS": 0, "SKIP_PIXELS": 0}
_SHARE_OF_TIME = 0.005  # of the live game's, for reading bands
_FRAMES_TO_SETTLE = 2  # a driver takes its time to follow a window's new size


class Pictures:
    def __init__(self, doors: Doors, services: EngineServices) -> None:
        self._things, self._postponed, self._services = doors.things, doors.postponed, services
        self._renderers = Renderers("pyglet")
        self._size: tuple[int, int] | None = None
        self._unsettled = 0
        self._rests_until = 0.0
        self._was_cleared = False

    def hook(self, gl: Any) -> None:
        """What a swap leaves behind is up to the driver, so only a frame that was cleared can be compared."""

        def on_clear(clear: Call, /, *args: Any, **kwargs: Any) -> None:
            clear(*args, **kwargs)
            self._was_cleared |= bool(getattr(args[0], "value", args[0]) & gl.GL_COLOR_BUFFER_BIT)

        def on_context_clear(clear: Call, context: Any) -> None:
            clear(context)
            self._was_cleared = True

        intercept(gl, "glClear", on_clear)
        if is_3():  # each context has its own functions too
            intercept(gl.OpenGLSurfaceContext, "clear", on_context_clear)

    def before_swap(self, window: Any) -> bytes | None:
        was_cleared, self._was_cleared = self._was_cleared, False
        if not gate.tape or not self._has_settled(window) or not was_cleared:
            return None
        if not (due := self._services.picture_due()):
            return None
        part, parts = due
        if current_context() is not window._context:
            return None
        if not has_opengl_3(window._context):
            self._services.explain("pictures are compared only with OpenGL 3 or OpenGL ES 3")
            return None
        if (began := true_time()) < self._rests_until and parts > 1:
            return None
        if not self._renderers.admits(_renderer(window)):
            return None
        pixels: bytes = gate.unrecorded(read_band, window, part, parts)
        if not gate.is_replay:
            self._rests_until = began + (true_time() - began) / _SHARE_OF_TIME
        return pixels

    def _has_settled(self, window: Any) -> bool:
        size = window._width, window._height
        waiting = self._postponed.waiting.get(self._things.number_of(window) or 0, ())
        if self._size not in (None, size) or "_width" in waiting or "_height" in waiting:
            self._unsettled = _FRAMES_TO_SETTLE + 1
        self._size, self._unsettled = size, max(self._unsettled - 1, 0)
        return not self._unsettled


def _renderer(window: Any) -> str:
    config = window._config
    bits = f" and {config.red_size}-bit colours" if is_3() else ""  # pyglet 2.1 is given the recorded ones
    return f"{window._context.get_info().get_renderer()} with {config.samples or 1}x sampling{bits}"


def read_band(window: Any, part: int, parts: int) -> bytes:
    gl, (width, height) = opengl(), window.get_framebuffer_size()
    bottom = height * part // parts
    rows = height * (part + 1) // parts - bottom
    pixels = bytearray(4 * width * rows)
    with ExitStack() as restore:

        def change(setter: Any, target: int, name: str, value: int) -> None:
            before = gl.GLint()
            gl.glGetIntegerv(getattr(gl, f"GL_{name}"), before)
            if before.value != value:
                restore.callback(setter, target, before.value)
                setter(target, value)

        change(gl.glBindFramebuffer, gl.GL_READ_FRAMEBUFFER, "READ_FRAMEBUFFER_BINDING", 0)
        change(gl.glBindBuffer, gl.GL_PIXEL_PACK_BUFFER, "PIXEL_PACK_BUFFER_BINDING", 0)
        for name, value in _PACKING.items():
            change(gl.glPixelStorei, getattr(gl, f"GL_PACK_{name}"), f"PACK_{name}", value)
        memory = (gl.GLubyte * len(pixels)).from_buffer(pixels)
        gl.glReadPixels(0, bottom, width, rows, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, memory)
    pixels[3::4] = bytes(width * rows)  # whether there is an alpha channel is up to the platform
    return bytes(pixels)
