"""Finds what a finished frame shows at a point."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ....protocol.messages.drawing import EntityRef, Picked, Point, SourceLine
from ...engines.drawing import Line, Stroke
from ...runtime.faults import attempt
from .finding import Finder
from .following import all_entities
from .identity import Identity
from .rows import row_of

_SMALL = 128  # pixels
_FAINT, _OPAQUE = 0.125, 0.875
_MOST_LISTED = 5


def _find(drawn: Identity, entities: list[Any], finder: Finder) -> EntityRef | None:
    return next(
        (EntityRef(row_of(it, finder), at) for at, it in enumerate(entities) if drawn.is_for(it)), None
    )


def _let_go(stroke: Stroke) -> Stroke:
    box, line, entity, _, opacity_at, candidates = stroke
    drawn = None if entity is None else Identity(entity)
    return Stroke(box, line, drawn, None, opacity_at, candidates and tuple(map(Identity, candidates)))


class _Layer(NamedTuple):
    """A stroke at one point."""

    stroke: Stroke
    opacity: float | None

    @property
    def is_shown(self) -> bool:
        return self.opacity is None or self.opacity >= _FAINT

    @property
    def is_small(self) -> bool:
        return max(self.stroke.box[2:]) <= _SMALL

    @property
    def may_hide(self) -> bool:
        """A small thing may well be what the user means, which a long line or a veil is not."""
        return self.is_small or (self.opacity or 0) >= _OPAQUE


class DrawnFrame:
    def __init__(self, strokes: list[Stroke], size: tuple[int, int], limits: list[str]) -> None:
        self._size, self._limits = size, limits
        self._strokes = [_let_go(it) if it.candidates or it.entity is not None else it for it in strokes]

    def pick(self, point: Point, finder: Finder) -> Picked:
        """An entity's own pixels come first, and then the empty corners of a small one."""
        (x, y), (width, height) = self._in_frame(point), self._size
        if width and height and not (0 <= x < width and 0 <= y < height):
            return Picked(limits=[f"that point is outside the frame, which is {width}×{height}"])
        there = [
            _Layer(it, attempt(it.opacity_at, x, y) or 0 if it.opacity_at else None)
            for it in reversed(self._strokes)
            if 0 <= x - it.box[0] < it.box[2] and 0 <= y - it.box[1] < it.box[3]
        ]
        named = [at for at, it in enumerate(there) if it.stroke.entity or it.stroke.candidates]
        ranked = [at for at in named if there[at].is_shown] or [at for at in named if there[at].is_small]
        above = [each for each in there[: ranked[0] if ranked else None] if each.is_shown]
        covered_by = _source_line(above[0].stroke.line) if above else None
        entities = all_entities(finder)
        limits = self._limits + [
            f"there may be more entities: {it}" for it in sorted(finder.limits)[:_MOST_LISTED]
        ]
        if not ranked:
            return Picked(covered_by=covered_by, limits=limits)

        def found(drawn: Iterable[Identity]) -> list[EntityRef]:
            by_number = {it.number: it for each in drawn if (it := _find(each, entities, finder))}
            return list(by_number.values())

        chosen, *below = (there[at].stroke for at in ranked)
        if not chosen.entity or any(each.may_hide for each in above):
            candidates = found(chosen.candidates or [chosen.entity])
            line = covered_by or _source_line(chosen.line)
            return Picked(candidates=candidates, covered_by=line, limits=limits)
        top = _find(chosen.entity, entities, finder)
        # If only its box is known, the point may lie in an empty part of that.
        others = [] if chosen.opacity_at else found(it.entity for it in below[:_MOST_LISTED] if it.entity)
        others = [each for each in others if each != top]
        name = top.entity.name if top else chosen.entity.name
        return Picked(True, name, top, others, _source_line(chosen.line), covered_by, self._limits)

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
