"""The scene graph as groups and entities, seen from above."""

from typing import Any

from ...finding import MOST_ENTITIES, Actor, Group
from ...seam import Box

_MOST_DEPTH = 32


class Scene:
    def __init__(self, core: Any) -> None:
        self._core = core
        self._bounds: dict[int, tuple[float, Any]] = {}  # by node: a rough size, and the exact box for it

    def read(self, render: Any, found: list[Group]) -> Group:
        """A node is shown as the game's own object where the game has made a subclass for it."""
        plain = self._core.NodePath
        own = {
            each.getKey(): each
            for group in found
            for each in group.members
            if isinstance(each, plain) and type(each) is not plain
        }
        self._known, self._bounds = self._bounds, {}
        return self._group(render, render, own, 0)

    def _group(self, path: Any, render: Any, own: dict[int, Any], depth: int) -> Group:
        group = Group(path.getName(), path, key=path.getKey())
        for child in list(path.getChildren())[:MOST_ENTITIES]:
            key, name = child.getKey(), child.getName()
            is_bare = type(child.node()) is self._core.PandaNode and key not in own
            if is_bare and child.getNumChildren() and depth < _MOST_DEPTH:
                group.groups.append(self._group(child, render, own, depth + 1))
            else:
                kind = type(own[key]).__name__ if key in own else name.rstrip("0123456789-_ ") or name
                group.members.append(
                    Actor(own.get(key, child), key, name, kind, self._box(child, key, render))
                )
        return group

    def _box(self, path: Any, key: int, render: Any) -> Box | None:
        # Exact bounds read every vertex, so they are kept for as long as the rough ones stay the same.
        rough = path.node().getBounds()
        if rough.isEmpty() or rough.isInfinite():
            return None
        size = (rough.getMax() - rough.getMin()).length()
        known = self._known.get(key)
        if not known or abs(known[0] - size) > size / 100:
            known = size, path.getTightBounds(path)
        self._bounds[key] = known
        if not known[1]:
            return None
        box = self._core.BoundingBox(*known[1])
        box.xform(path.getMat(render))
        low, high = box.getMin(), box.getMax()
        return low.x, low.y, high.x - low.x, high.y - low.y
