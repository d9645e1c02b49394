"""The frame that a check compares. A swap loses it, so it is read just before, if a check is due."""

from typing import Any

from ...kit import CffiLibrary, EngineServices, Renderers, gate
from ..frames import Call, Frames

_FRAMES_TO_SETTLE = 2  # a driver takes its time to follow a window's new size


class Pictures:
    def __init__(self, library: CffiLibrary, services: EngineServices, frames: Frames) -> None:
        self._rl, self._services, self._frames = library.plain, services, frames
        self._renderers = Renderers("raylib")
        self._size: tuple[int, int] | None = None
        self._unsettled = 0
        self._was_cleared = False
        library.wrap(gate.patcher, "ClearBackground rlClearScreenBuffers", self._on_clear)

    def _on_clear(self, clear: Call, /, *args: Any) -> None:
        """What a swap leaves behind is up to the driver, so only a frame that was cleared can be compared."""
        clear(*args)
        self._was_cleared |= not self._rl.rlGetActiveFramebuffer()

    def read(self) -> bytes | None:
        rl, was_cleared, self._was_cleared = self._rl, self._was_cleared, False
        size = width, height = rl.GetRenderWidth(), rl.GetRenderHeight()
        self._unsettled = max(self._unsettled - 1, 0) if self._size in (None, size) else _FRAMES_TO_SETTLE
        self._size = size
        if not gate.tape or self._unsettled or not was_cleared or rl.rlGetActiveFramebuffer():
            return None
        if not (due := self._services.picture_due()) or not self._renderers.admits(self._frames.gl.renderer):
            return None
        if self._frames.true_size() != size:
            return None
        part, parts = due
        bottom = height * part // parts
        return self._frames.gl.read_rows(width, bottom, height * (part + 1) // parts - bottom)
