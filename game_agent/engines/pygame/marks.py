"""What is noted of a drawing call."""

import sys
from collections.abc import Sequence
from typing import Any

from ..kit import Box, address_of
from .named_values import Kept, Origin

Offset = tuple[int, int]
_BLENDED = 0.5  # the most opacity that a blit with flags counts for


class Mark:
    """One drawing call, in the pixels of the whole surface that it drew on."""

    __hash__ = address_of  # a recording's is slow
    source: Kept | None = None
    rect: Any = None  # at which that was put
    corner: tuple[float, float] = (0, 0)  # of the part of `source` that it took
    inner: "Sequence[Mark]" = ()  # what this frame had drawn on the source
    is_solid = False  # a shape that fills its box
    is_blended = False
    part: Box  # of the whole source, that those come from
    clip: Box
    shift: Offset = (0, 0)  # of the subsurface that it was aimed at

    def __init__(self, box: Box, origin: Origin) -> None:
        self.box, self.origin = box, origin

    @property
    def picture(self) -> int:
        """The source's address, while it lives."""
        source = self.source and self.source()
        return 0 if source is None else address_of(source)

    def opacity_at(self, x: float, y: float) -> float:
        if (source := self.source and self.source()) is None:
            return 1
        kind = sys.modules["pygame"].Surface
        place = int(x - self.box[0] + self.corner[0]), int(y - self.box[1] + self.corner[1])
        if not kind.get_rect(source).collidepoint(place):
            return 0
        color, key, alpha = kind.get_at(source, place), kind.get_colorkey(source), kind.get_alpha(source)
        if key and color[:3] == key[:3]:
            return 0
        opacity: float = color.a / 255 * (1 if alpha is None else alpha / 255)
        return min(opacity, _BLENDED) if self.is_blended else opacity
