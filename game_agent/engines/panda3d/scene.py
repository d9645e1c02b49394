"""The scene graph as groups and entities: from above, or from the front if it is made of upright cards."""

from typing import Any

from ..kit import MOST_ENTITIES, Actor, Box, Group
from .bounds import Bounds

_MOST_DEPTH = 32
_THINNEST = 0.001  # of its height, below which a thing is a card


class Scene:
    def __init__(self, core: Any) -> None:
        self._core = core
        self.bounds = Bounds(core)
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
            self.bounds.begin()
            self._cards_lead = 0
            scene = self._group(base.render, base, own, 0)
            if self._is_upright == (self._cards_lead > 0):
                return scene
            self._is_upright = not self._is_upright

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
        if not (found := self.bounds.within(render, key, path, path)):
            return None
        low, extent = found
        self._cards_lead += 1 if extent.y < extent.z * _THINNEST else -1
        return (low.x, low.z, extent.x, extent.z) if self._is_upright else (low.x, low.y, extent.x, extent.y)


def _kind_of(path: Any) -> str:
    """Many things may share a model and differ by texture. `rock1` and `rock2` are one kind."""
    name: str = (path.hasTexture() and path.getTexture().getName()) or path.getName()
    return name.rstrip("0123456789-_ ") or name
