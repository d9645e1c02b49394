"""The outlines that `boxes` draws."""

import math
from collections.abc import Iterator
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
_UNIT = (0, 0, 1, 1)
_GUESSED_CAMERA = (
    "`boxes` works out the camera from an entity without a `rect`, whose position may be a corner or the "
    "middle; so it leaves out the outline of that entity's attribute"
)


def outlines_of(strokes: list[Stroke], attribute: str, finder: Finder) -> list[Outline]:
    drawn = [each for each in strokes if each.entity is not None]
    with InAgent():
        boxes = [attempt(_box_of, each, attribute, finder) for each in drawn]
    if drawn and not any(boxes):
        explain(f"`boxes` has nothing to outline: no entity that is drawn has a `{attribute}` that is a box")
    if any(each.candidates for each in strokes):
        explain("`boxes` leaves out what is not known to be one entity's; `pick` lists the candidates there")
    return [(box, _color_of(each.entity)) for box, each in zip(boxes, drawn, strict=True) if box]


def _box_of(stroke: Stroke, attribute: str, finder: Finder) -> Box | None:
    entity = stroke.entity
    if not stroke.to_window:
        return stroke.box if attribute == _USUAL else None
    if finder.has_guessed_box(entity):
        if attribute == _USUAL:
            return stroke.box
        if stroke.to_window(_UNIT) != _UNIT:
            explain(_GUESSED_CAMERA)
            return None
    own = (
        finder.measure_of(type(entity))(entity)
        if attribute == _USUAL
        else _as_box(getattr(entity, attribute))
    )
    box = own and stroke.to_window(own)
    return box if box and all(map(math.isfinite, box)) else None


def _as_box(value: Any) -> Box:
    """By its edges if it has any, since arcade's `x` is a middle."""
    if isinstance(value, Iterator):
        raise TypeError("reading it would use it up")
    if not hasattr(value, "left"):
        return box_of_rect(value)
    return value.left, min(value.top, value.bottom), value.right - value.left, abs(value.top - value.bottom)


def _color_of(entity: Any) -> int:
    kind = entity.kind if type(entity) is Actor else type(entity).__name__
    return AUTOMATIC_COLORS[crc32(kind.encode()) % len(AUTOMATIC_COLORS)]


def paint(outlines: list[Outline], rgba: bytearray, width: int, height: int) -> None:
    """Each lies just inside its box."""
    pixels = memoryview(rgba).cast("I")
    colors = {color for _, color in outlines}
    inks = {color: memoryview(pixel(color) * max(width, height)).cast("I") for color in colors}
    for (x, y, across, down), color in outlines:
        left, top, ink = round(x), round(y), inks[color]
        right, bottom = max(round(x + across) - 1, left), max(round(y + down) - 1, top)
        first, end = max(left, 0), min(right + 1, width)
        first_row, end_row = max(top, 0), min(bottom + 1, height)
        if first >= end or first_row >= end_row:
            continue
        for row in (top, bottom):
            if 0 <= row < height:
                pixels[row * width + first : row * width + end] = ink[: end - first]
        for column in (left, right):
            if 0 <= column < width:
                pixels[first_row * width + column : end_row * width : width] = ink[: end_row - first_row]
