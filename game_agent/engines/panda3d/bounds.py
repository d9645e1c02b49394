"""The boxes of nodes. Exact ones read every vertex, so each is kept while the rough one stays the same."""

import math
from typing import Any


class Bounds:
    def __init__(self, core: Any) -> None:
        self._core = core
        self._known: dict[int, tuple[float, Any]] = {}  # by key: a rough size, and the exact box for it
        self._now: dict[int, tuple[float, Any]] = {}

    def begin(self) -> None:
        """A reading of the scene. What the last one did not ask for is forgotten."""
        self._known, self._now = self._now, {}

    def own(self, key: int) -> Any:
        """Two corners in the node's own space, as of this reading."""
        return self._now.get(key, (0, None))[1]

    def within(self, top: Any, key: int, path: Any, shape: Any) -> tuple[Any, Any] | None:
        """The least corner and the extent, in the space of `top`, of `shape`: `path` or a node below it."""
        plain = self._core.NodePath  # a subclass may have other methods of these names
        rough = plain.node(shape).getBounds()
        if rough.isEmpty():
            return None
        size = math.inf if rough.isInfinite() else (rough.getMax() - rough.getMin()).length()
        known = self._known.get(key)
        if not known or not math.isclose(known[0], size, rel_tol=0.01):
            known = size, plain.getTightBounds(shape, path)
        self._now[key] = known
        if not known[1]:
            return None
        box = self._core.BoundingBox(*known[1])
        box.xform(plain.getMat(path, top))
        return box.getMin(), box.getMax() - box.getMin()
