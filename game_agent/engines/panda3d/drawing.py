"""Where the camera shows each node. No line of the game's draws one, so a stroke names none."""

from collections.abc import Callable
from itertools import product
from typing import Any

from ..kit import Actor, Drawing, Stroke, box_around, overlap
from .bounds import Bounds


class Projection(Drawing):
    def __init__(self, core: Any, base: Callable[[], Any], bounds: Bounds) -> None:
        self._core, self._base, self._bounds = core, base, bounds

    def strokes(self, entities: dict[int, Any]) -> list[Stroke]:
        base, found = self._base(), []
        if not (base and base.win and base.cam):
            return []
        width, height = base.win.getXSize(), base.win.getYSize()
        for actor in (each for each in entities.values() if type(each) is Actor):
            path: Any = actor.value
            if (bounds := self._bounds.own(actor.key)) and not path.isHidden():
                to_camera = path.getMat(base.cam)
                corners = [to_camera.xformPoint(each) for each in product(*zip(*bounds, strict=True))]
                projection = base.cam.node().getLens().getProjectionMat()
                points = [projection.xform(self._core.LVecBase4f(each, 1)) for each in corners]
                if all(each.w > 0 for each in points):
                    pixels = [
                        ((1 + it.x / it.w) * width / 2, (1 - it.y / it.w) * height / 2) for it in points
                    ]
                    if box := overlap(box_around(pixels), (0, 0, width, height)):
                        found.append((sum(it.z / it.w for it in points), Stroke(box, entity=actor)))
        return [stroke for _, stroke in sorted(found, key=lambda each: -each[0])]
