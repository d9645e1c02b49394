"""Finds what a finished frame shows at a point."""

from collections.abc import Callable
from typing import Any
from weakref import ref

from ....protocol.messages.drawing import Found, Picked, Point, SourceLine
from ...engines.base import Actor
from ...engines.drawing import Line, Stroke
from ...runtime.faults import attempt
from .finding import Finder, key_of
from .following import all_entities
from .rows import name_of, row_of

_SMALL = 128  # pixels


class _Drawn:
    """Stands for an entity, and does not keep it alive. A new one often gets a dead one's address."""

    def __init__(self, entity: Any) -> None:
        self._key, self._kind = key_of(entity), type(entity)
        self._weak: Callable[[], object] | None = None
        self.name = name_of(entity) if self._kind is Actor else self._kind.__name__
        if self._kind is not Actor and self._kind.__weakrefoffset__:
            self._weak = ref(entity)

    def find(self, entities: list[Any], finder: Finder) -> Found | None:
        return next(
            (Found(row_of(it, finder), at) for at, it in enumerate(entities) if self._is_for(it)), None
        )

    def _is_for(self, entity: object) -> bool:
        if self._weak:
            return self._weak() is entity
        return type(entity) is self._kind and key_of(entity) == self._key


def _let_go(stroke: Stroke) -> Stroke:
    box, line, entity, _, shows_at, candidates = stroke
    drawn = None if entity is None else _Drawn(entity)
    return Stroke(box, line, drawn, None, shows_at, tuple(map(_Drawn, candidates)))


class DrawnFrame:
    def __init__(self, strokes: list[Stroke], size: tuple[int, int], limits: list[str]) -> None:
        self._size, self._limits = size, limits
        self._strokes = [_let_go(it) if it.candidates or it.entity is not None else it for it in strokes]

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
        chosen = next((each for each in (*shown, *small) if each.entity or each.candidates), None)
        above = shown if chosen is None else [it for it in there[: there.index(chosen)] if it in shown]
        covered_by = _source_line(above[0].line) if above else None
        if chosen is None:
            return Picked(covered_by=covered_by, limits=self._limits)
        entities = all_entities(finder)
        # A small picture on top may well be an entity's too, which a line or a veil over all of them is not.
        if chosen.entity and not any(each.shows_at and each in small for each in above):
            found = chosen.entity.find(entities, finder)
            name = found.entity.name if found else chosen.entity.name
            return Picked(True, name, found, [], _source_line(chosen.line), covered_by, self._limits)
        candidates = [each.find(entities, finder) for each in chosen.candidates or [chosen.entity]]
        line = covered_by or _source_line(chosen.line)
        return Picked(candidates=[*filter(None, candidates)], covered_by=line, limits=self._limits)

    def _in_frame(self, point: Point) -> tuple[float, float]:
        """A window of another size shows the past as large as fits."""
        width, height = self._size
        if not (point.width and point.height and width and height):
            return point.x, point.y
        zoom = min(point.width / width, point.height / height)
        across, down = (point.x - point.width / 2) / zoom, (point.y - point.height / 2) / zoom
        return width / 2 + across, height / 2 + down


def _source_line(line: Line | None) -> SourceLine | None:
    return SourceLine(*line) if line else None
