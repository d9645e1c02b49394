"""Finds what a finished frame shows at a point."""

from ....protocol.messages.drawing import Picked, Point, SourceLine
from ...engines.drawing import Line, Stroke
from ...runtime.faults import attempt
from .finding import Finder, key_of
from .following import all_entities
from .rows import name_of, row_of

_SMALL = 128  # pixels


class DrawnFrame:
    """It keeps no entity alive."""

    def __init__(self, strokes: list[Stroke], size: tuple[int, int]) -> None:
        self._size = size
        self._strokes = [
            each if each.entity is None else each._replace(entity=(key_of(each.entity), name_of(each.entity)))
            for each in strokes
        ]

    def pick(self, point: Point, finder: Finder) -> Picked:
        """An entity's own pixels come first, and then the empty corners of a small one."""
        x, y = self._in_frame(point)
        there = [
            it
            for it in reversed(self._strokes)
            if 0 <= x - it.box[0] < it.box[2] and 0 <= y - it.box[1] < it.box[3]
        ]
        shown = [each for each in there if not each.shows_at or attempt(each.shows_at, x, y)]
        small = [each for each in there if max(each.box[2:]) <= _SMALL]
        chosen = next((each for each in (*shown, *small) if each.entity), None)
        above = shown if chosen is None else [it for it in there[: there.index(chosen)] if it in shown]
        covered_by = _source_line(above[0].line) if above else None
        if chosen is None:
            return Picked(covered_by=covered_by)
        (key, name), entities = chosen.entity, all_entities(finder)
        numbers = (at for at, it in enumerate(entities) if key_of(it) == key and name_of(it) == name)
        number = next(numbers, None)
        row = None if number is None else row_of(entities[number], finder)
        return Picked(True, name, row, number or 0, _source_line(chosen.line), covered_by)

    def _in_frame(self, point: Point) -> tuple[float, float]:
        """A window of another size shows the past as large as fits."""
        width, height = self._size
        if not (point.width and point.height and width and height):
            return point.x, point.y
        zoom = min(point.width / width, point.height / height)
        return width / 2 + (point.x - point.width / 2) / zoom, height / 2 + (
            point.y - point.height / 2
        ) / zoom


def _source_line(line: Line | None) -> SourceLine | None:
    return SourceLine(*line) if line else None
