"""raylib's one window, and the end of a frame, which also waits and reads the next one's input."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import CffiLibrary, EngineServices, Screenshot, gate, safely
from .opengl import OpenGL
from .painter import Painter

Call = Callable[..., Any]


class Frames:
    def __init__(self, library: CffiLibrary, services: EngineServices) -> None:
        self._library, self._rl, self._services = library, library.plain, services
        self.opened: list[Callable[[], object]] = []
        self.closing: list[Callable[[], object]] = []
        self.polled: list[Callable[[], object]] = []
        self.is_shown = not gate.is_replay  # or a frame is neither swapped nor waited for
        self.read_picture: Callable[[], bytes | None] = lambda: None
        self.picture: bytes | None = None  # while a tick ends
        self._graphics: tuple[OpenGL, Painter] | None = None
        wrap = partial(library.wrap, services.patcher)
        wrap("InitWindow", self._open)
        wrap("CloseWindow", self._close)
        wrap("EndDrawing", partial(self._end, True))
        wrap("SwapScreenBuffer", partial(self._end, False))
        wrap("PollInputEvents", self._poll)
        wrap("WaitTime", services.clock.waiting)
        wrap("BeginShaderMode EndShaderMode", self._on_shader_mode)
        wrap("rlSetShader", self._on_shader)

    @property
    def gl(self) -> OpenGL:
        return self._made()[0]

    def _made(self) -> tuple[OpenGL, Painter]:
        if not self._graphics:
            self._graphics = (gl := OpenGL(self._library)), Painter(self._library, gl)
        return self._graphics

    def _open(self, open_window: Call, /, *args: Any) -> None:
        open_window(*args)
        self._graphics = None
        if self._rl.IsWindowReady():
            _call_all(self.opened)

    def _close(self, close: Call) -> None:
        _call_all(self.closing)
        close()

    def _on_shader_mode(self, change: Call, /, *args: Any) -> None:
        change(*args)
        shader = self._library.ffi.new("Shader *", *args)
        self._made()[1].games_shader = (shader.id, shader.locs) if args else None

    def _on_shader(self, change: Call, /, *shader: Any) -> None:
        change(*shader)
        self._made()[1].games_shader = shader

    def remove_overlay(self) -> None:
        """From the back buffer, once that has been shown."""
        if self._graphics:
            safely(self._graphics[1].uncover)

    def _poll(self, poll: Call) -> None:
        self._services.clock.waiting(poll)
        _call_all(self.polled)

    def _end(self, polls: bool, end: Call) -> None:
        rl, services = self._rl, self._services
        if not rl.IsWindowReady():
            end()
            return
        if polls:
            rl.rlDrawRenderBatchActive()
        picture = safely(self.read_picture)
        size = rl.GetScreenWidth(), rl.GetScreenHeight()
        patches = services.patches(*size)
        if self.is_shown:
            if patches and polls and all(size) and not rl.rlGetActiveFramebuffer():
                safely(self._made()[1].cover, patches)
            services.clock.waiting(end)
            self.remove_overlay()
        elif polls:
            rl.PollInputEvents()
        if polls:
            _call_all(self.polled)
        self.picture = picture
        try:
            services.end_tick()
        finally:
            self.picture = None

    def true_size(self) -> tuple[int, int]:
        """In pixels. raylib hears of a new one only in its next poll."""
        size = self._library.ffi.new("int[2]")
        self._rl.glfwGetFramebufferSize(self._rl.glfwGetCurrentContext(), size, size + 1)
        return size[0], size[1]

    def screenshot(self) -> Screenshot | None:
        """For a replay, which never swaps, so that its back buffer still has the frame."""
        rl = self._rl
        if not rl.IsWindowReady() or rl.rlGetActiveFramebuffer():
            return None
        width, height = rl.GetRenderWidth(), rl.GetRenderHeight()
        return Screenshot(width, height, self.gl.read_rows(width, 0, height), is_bottom_up=True)


def _call_all(listeners: list[Callable[[], object]]) -> None:
    for listener in listeners:
        listener()
