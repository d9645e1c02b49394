"""The scene graph as groups and entities: from above, or from the front if it is made of upright cards."""

import math
from typing import Any

from ..kit import MOST_ENTITIES, Actor, Box, Group

_MOST_DEPTH = 32
_THINNEST = 0.001  # of its height, below which a thing is a card


class Scene:
    def __init__(self, core: Any) -> None:
        self._core = core
        self._bounds: dict[int, tuple[float, Any]] = {}  # by node: a rough size, and the exact box for it
        self._is_upright = False
        self._cards_lead = 0  # over solids

    def read(self, base: Any, found: list[Group]) -> Group:
        """A node is shown as the game's own object where the game has made a subclass for it."""
        plain = self._core.NodePath
        own = {
            each.getKey(): each
            for group in found
            for each in group.members
            if isinstance(each, plain) and type(each) is not plain
        }
        while True:
            self._known, self._bounds, self._cards_lead = self._bounds, {}, 0
            scene = self._group(base.render, base, own, 0)
            if self._is_upright == (self._cards_lead > 0):
                return scene
            self._is_upright = not self._is_upright

    def own_bounds(self, key: int) -> Any:
        """Two corners in the node's own space, as of the last `read`."""
        return self._bounds.get(key, (0, None))[1]

    def _group(self, path: Any, base: Any, own: dict[int, Any], depth: int) -> Group:
        group = Group(path.getName(), path, key=path.getKey())
        for child in list(path.getChildren())[:MOST_ENTITIES]:
            key, name = child.getKey(), child.getName()
            is_bare = type(child.node()) is self._core.PandaNode and key not in own
            if (is_bare or child == base.camera) and child.getNumChildren() and depth < _MOST_DEPTH:
                group.groups.append(self._group(child, base, own, depth + 1))
            else:
                kind = type(own[key]).__name__ if key in own else _kind_of(child)
                box = self._box(child, key, base.render)
                group.members.append(Actor(own.get(key, child), key, name, kind, box))
        return group

    def _box(self, path: Any, key: int, render: Any) -> Box | None:
        # Exact bounds read every vertex, so they are kept for as long as the rough ones stay the same.
        rough = path.node().getBounds()
        if rough.isEmpty():
            return None
        size = math.inf if rough.isInfinite() else (rough.getMax() - rough.getMin()).length()
        known = self._known.get(key)
        if not known or not math.isclose(known[0], size, rel_tol=0.01):
            known = size, path.getTightBounds(path)
        self._bounds[key] = known
        if not known[1]:
            return None
        box = self._core.BoundingBox(*known[1])
        box.xform(path.getMat(render))
        low, extent = box.getMin(), box.getMax() - box.getMin()
        self._cards_lead += 1 if extent.y < extent.z * _THINNEST else -1
        return (low.x, low.z, extent.x, extent.z) if self._is_upright else (low.x, low.y, extent.x, extent.y)


def _kind_of(path: Any) -> str:
    """Many things may share a model and differ by texture. `rock1` and `rock2` are one kind."""
    name: str = (path.hasTexture() and path.getTexture().getName()) or path.getName()
    return name.rstrip("0123456789-_ ") or name
