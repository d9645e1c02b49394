"""The outlines that `boxes` draws."""

import math
from typing import Any
from zlib import crc32

from ...engines.base import Actor, Box, box_of_rect
from ...engines.drawing import Stroke
from ...engines.pictures import pixel
from ...runtime.faults import attempt
from ...runtime.limits import explain
from ...runtime.threads import InAgent
from .finding import Finder
from .survey import AUTOMATIC_COLORS

Outline = tuple[Box, int]  # in window pixels, with its colour
_USUAL = "rect"


def outlines_of(strokes: list[Stroke], attribute: str, finder: Finder) -> list[Outline]:
    drawn = [each for each in strokes if each.entity is not None]
    with InAgent():
        boxes = [attempt(_box_of, each, attribute, finder) for each in drawn]
    if drawn and not any(boxes):
        explain(f"`boxes` has nothing to outline: no entity that is drawn has a `{attribute}` that is a box")
    return [(box, _color_of(each.entity)) for box, each in zip(boxes, drawn, strict=True) if box]


def _box_of(stroke: Stroke, attribute: str, finder: Finder) -> Box | None:
    entity = stroke.entity
    if not stroke.to_window:
        return stroke.box if attribute == _USUAL else None
    own = (
        finder.measure_of(type(entity))(entity)
        if attribute == _USUAL
        else _as_box(getattr(entity, attribute))
    )
    box = own and stroke.to_window(own)
    return box if box and all(map(math.isfinite, box)) else None


def _as_box(value: Any) -> Box:
    """By its edges if it has any, since arcade's `x` is a middle."""
    if not hasattr(value, "left"):
        return box_of_rect(value)
    return value.left, min(value.top, value.bottom), value.right - value.left, abs(value.top - value.bottom)


def _color_of(entity: Any) -> int:
    kind = entity.kind if type(entity) is Actor else type(entity).__name__
    return AUTOMATIC_COLORS[crc32(kind.encode()) % len(AUTOMATIC_COLORS)]


def paint(outlines: list[Outline], rgba: bytearray, width: int, height: int) -> None:
    """Each lies just inside its box."""
    for (x, y, across, down), color in outlines:
        left, top = round(x), round(y)
        right, bottom, ink = max(round(x + across) - 1, left), max(round(y + down) - 1, top), pixel(color)
        first, end, first_row, end_row = (
            max(left, 0),
            min(right + 1, width),
            max(top, 0),
            min(bottom + 1, height),
        )
        if first >= end or first_row >= end_row:
            continue
        for row in {top, bottom}.intersection((first_row, end_row - 1)):
            rgba[4 * (row * width + first) : 4 * (row * width + end)] = ink * (end - first)
        for column in {left, right}.intersection((first, end - 1)):
            span = slice(first_row * width + column, end_row * width, width)
            memoryview(rgba).cast("I")[span] = memoryview(ink * (end_row - first_row)).cast("I")
