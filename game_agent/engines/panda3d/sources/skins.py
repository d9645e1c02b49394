"""Where the window shows a skinned model whose pixels no two runs need share.

Panda adds up the joints that move a vertex in the order of their addresses. With three or more, the sum is
rounded in different ways, and now and then that changes a pixel.
"""

import itertools
import math
from typing import Any

Area = tuple[int, int, int, int]  # x and y from the top left, width and height
_FEWEST_JOINTS = 3
_REACH = 1.25  # of a pose, beyond the bounds of the model at rest


def skinned_areas(core: Any, base: Any) -> list[Area]:
    if not base.cam:
        return []
    skinned = filter(_has_soft_skin, base.render.findAllMatches("**/+Character"))
    return [_area(core, base, each) for each in skinned]


def _has_soft_skin(character: Any) -> bool:
    geoms = (geom for path in character.findAllMatches("**/+GeomNode") for geom in path.node().getGeoms())
    tables = (geom.getVertexData().getTransformBlendTable() for geom in geoms)
    return any(table and table.getMaxSimultaneousTransforms() >= _FEWEST_JOINTS for table in tables)


def _area(core: Any, base: Any, character: Any) -> Area:
    (width, height), bounds = base.win.getSize(), character.getBounds()
    if bounds.isEmpty() or bounds.isInfinite():
        return 0, 0, width, height
    middle, half = bounds.getApproxCenter(), (bounds.getMax() - bounds.getMin()) * (_REACH / 2)
    to_film = character.getParent().getMat(base.cam) * base.cam.node().getLens().getProjectionMat()
    xs, ys = [], []
    for x, y, z in itertools.product((-1, 1), repeat=3):
        corner = to_film.xform(core.LVecBase4(middle + core.LVector3(x * half.x, y * half.y, z * half.z), 1))
        if corner.w <= 0:  # behind the camera
            return 0, 0, width, height
        xs.append((1 + corner.x / corner.w) * width / 2)
        ys.append((1 - corner.y / corner.w) * height / 2)
    left, top = math.floor(max(min(xs), 0)), math.floor(max(min(ys), 0))
    return left, top, math.ceil(min(max(xs), width)) - left, math.ceil(min(max(ys), height)) - top
