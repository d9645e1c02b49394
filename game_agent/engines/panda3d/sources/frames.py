"""The drawing of a frame, which also ticks the clock and lets the desktop change the windows."""

from collections.abc import Callable
from typing import Any

from ...kit import Nature, Source, gate
from ..blank_frame import standing
from .clocks import advance, moment, spare_moment
from .natives import Call, is_recorded, nothing, wrap
from .windows import Changes, Windows

Area = tuple[int, int, int, int]  # x and y from the top left, width and height
_BEFORE, _AFTER = "the start of Panda3D's drawing", "the end of Panda3D's drawing"
_BGR = 3


class Frames:
    def __init__(
        self, core: Any, windows: Windows, main: Callable[[], Any], overlay: Callable[[], list[Area]]
    ) -> None:
        self._core, self._windows, self._main, self._overlay = core, windows, main, overlay
        self._clock = core.ClockObject.getGlobalClock()
        self._covered: list[Area] | None = None  # None where the picture is not that of this frame
        self._size: object = None  # at which it was drawn
        self._before = Source(
            _BEFORE, Nature.STREAM, save=self._save_before, load=self._load_before, spare=nothing
        )
        self._after = Source(
            _AFTER, Nature.STREAM, save=self._save_after, load=self._load_after, spare=self._spare_after
        )
        wrap(core.GraphicsEngine, "render_frame", self._render)

    def _render(self, render: Call, engine: Any) -> None:
        """It is no door, because it runs the game's draw callbacks."""
        if is_recorded():
            gate.read(self._before, nothing)
        time = self._clock.getFrameTime()
        if gate.is_replay:
            with standing(self._clock):
                render(engine)
        else:
            render(engine)
        if is_recorded():
            gate.read(self._after, nothing, time)
            self._windows.forget_removed(engine)

    def _save_before(self, result: None) -> Changes:
        self._size = (output := self._main()) and tuple(output.getSize())
        return self._windows.changes(_BEFORE)

    def _load_before(self, changes: Changes, call: Call) -> None:
        self._windows.apply(changes)

    def _save_after(self, result: None, time: float) -> list[Any]:
        self._covered = self._overlay() if self._is_drawn(self._main()) else None
        return [*moment(self._clock, time), self._windows.changes(_AFTER), self._covered]

    def _load_after(self, data: list[Any], call: Call, time: float) -> None:
        time, dt, changes, self._covered = data
        self._windows.apply(changes)
        advance(self._clock, time, dt)

    def _spare_after(self, last: object, call: Call, time: float) -> None:
        self._covered = None
        advance(self._clock, *spare_moment(self._clock))

    def _is_drawn(self, output: Any) -> bool:
        """A window skips frames while it waits to be resized, and what it has flipped cannot be read."""
        if not output or not output.isActive() or tuple(output.getSize()) != self._size:
            return False
        return not isinstance(output, self._core.GraphicsWindow) or bool(output.flipReady())

    def picture(self, part: int, parts: int) -> bytes | None:
        """What the overlay has covered in the recorded run is black in both."""
        if self._covered is None or not (output := self._main()) or not (shot := output.getScreenshot()):
            return None
        width, height, depth = shot.getXSize(), shot.getYSize(), shot.getNumComponents()
        image, stride = memoryview(shot.getRamImage()), width * depth
        rows = []
        for y in range(part, height, parts):
            start = (height - 1 - y) * stride
            row = bytearray(image[start : start + stride])
            for left, top, across, down in self._covered:
                if top <= y < top + down:
                    span = slice(max(left, 0) * depth, max(left + across, 0) * depth)
                    row[span] = bytes(len(row[span]))
            rows.append(row)
        pixels = bytearray().join(rows)
        if depth > _BGR:  # a window and a buffer may differ in alpha, which nobody sees
            del pixels[_BGR::depth]
        return bytes(pixels)
