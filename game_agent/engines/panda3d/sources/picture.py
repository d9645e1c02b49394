"""The frame just drawn, for a check.

Panda draws opaque things in the order of their addresses, so where two lie equally deep, no two runs need
show the same one. A check therefore takes the places of what is drawn. Only if every pixel is to be checked
do both runs draw in the scene's order, which is slower.
"""

from collections.abc import Callable
from typing import Any

from ...kit import EngineServices, Source, gate
from .skins import Area, skinned_areas

_BY_PIXELS = Source("the kind of Panda3D's checks", key=lambda: 0)
_RENDERER = Source("Panda3D's renderer", key=lambda output: 0)
_MOST_NODES = 100  # of a scene
_BGR = 3


class Picture:
    def __init__(
        self, core: Any, services: EngineServices, base: Callable[[], Any], overlay: Callable[[], list[Area]]
    ) -> None:
        """`overlay` gives the parts of the window that we cover."""
        self._core, self._services, self._base, self._overlay = core, services, base, overlay
        self.covered: list[Area] | None = None  # None where this frame's pixels cannot be had
        self._size: object = None  # before it was drawn
        self._is_comparable: bool | None = None
        self._by_pixels = gate.read(_BY_PIXELS, lambda: services.checks_every_pixel)
        if self._by_pixels:
            bins = core.CullBinManager.getGlobalPtr()
            bins.setBinType("opaque", bins.BT_unsorted)

    def read(self, part: int, parts: int) -> bytes | None:
        if not self._base():
            return None
        if not self._by_pixels:
            return self._places()
        pixels = self._pixels(part, parts)
        return None if pixels is None else pixels + self._places()

    def before_drawing(self) -> None:
        self._size = (output := self._main()) and tuple(output.getSize())

    def after_drawing(self) -> None:
        self.covered = None
        if self._is_drawn(self._main()):
            self.covered = self._overlay() + skinned_areas(self._core, self._base())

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

    def _main(self) -> Any:
        """The window or buffer, if its pixels are wanted."""
        return getattr(self._base(), "win", None) if self._by_pixels else None

    def _places(self) -> bytes:
        base, places = self._base(), []
        for scene in (base.render, base.aspect2d):
            for index in range(0 if scene.isEmpty() else min(scene.getNumChildren(), _MOST_NODES)):
                path = scene.getChild(index)
                transform = path.getTransform()
                rows = [tuple(row) for row in transform.getMat()] if transform.hasMat() else []
                places.append(f"{rows} {path.node().isOverallHidden()}")
        return "".join(sorted(places)).encode()

    def _pixels(self, part: int, parts: int) -> bytes | None:
        """The covered areas of the recorded run are black in both."""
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
