"""The frame just drawn, for a check."""

from collections.abc import Callable
from typing import Any

from ...kit import EngineServices, Source, gate

Area = tuple[int, int, int, int]  # x and y from the top left, width and height
_RENDERER = Source("Panda3D's renderer", key=lambda output: 0)
_BGR = 3


class Picture:
    def __init__(
        self, services: EngineServices, main: Callable[[], Any], overlay: Callable[[], list[Area]]
    ) -> None:
        """`main` gives the window or buffer, and `overlay` the parts of it that we cover."""
        self._services, self._main, self._overlay = services, main, overlay
        self.covered: list[Area] | None = None  # None where this frame's picture cannot be had
        self._size: object = None  # before it was drawn
        self._is_comparable: bool | None = None

    def before_drawing(self) -> None:
        self._size = (output := self._main()) and tuple(output.getSize())

    def after_drawing(self) -> None:
        self.covered = self._overlay() if self._is_drawn(self._main()) else None

    def check_renderer(self) -> None:
        if self._is_comparable is None and self.covered is not None and (output := self._main()):
            then, now = gate.read(_RENDERER, _renderer, output), _renderer(output)
            self._is_comparable = then == now
            if then != now:
                self._services.explain(f"pictures are not compared: {then} drew them, and here {now} does")

    def _is_drawn(self, output: Any) -> bool:
        """A window skips frames while it waits to be resized, and what it has flipped cannot be read."""
        if not output or not output.isActive() or tuple(output.getSize()) != self._size:
            return False
        return not hasattr(output, "getProperties") or bool(output.flipReady())

    def read(self, part: int, parts: int) -> bytes | None:
        """What the overlay has covered in the recorded run is black in both."""
        if self.covered is None or not self._is_comparable:
            return None
        if not (output := self._main()) or not (shot := output.getScreenshot()):
            return None
        width, height, depth = shot.getXSize(), shot.getYSize(), shot.getNumComponents()
        image, stride = memoryview(shot.getRamImage()), width * depth
        rows = []
        for y in range(part, height, parts):
            start = (height - 1 - y) * stride
            row = bytearray(image[start : start + stride])
            for left, top, across, down in self.covered:
                if top <= y < top + down:
                    span = slice(max(left, 0) * depth, max(left + across, 0) * depth)
                    row[span] = bytes(len(row[span]))
            rows.append(row)
        pixels = bytearray().join(rows)
        if depth > _BGR:  # a window and a buffer may differ in alpha, which nobody sees
            del pixels[_BGR::depth]
        return bytes(pixels)


def _renderer(output: Any) -> str:
    gsg = output.getGsg()
    return f"{gsg.getDriverRenderer()} {gsg.getDriverVersion()}".strip() or "an unnamed renderer"
