"""From the drawing calls of a frame to what they show in the window."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

from ..kit import Box, Stroke, overlap
from .marks import Mark
from .owners import Known, Owners, moved

_MOST_SURFACES = 4  # between a call and the window


def strokes_of(marks: list[Mark], known: Known) -> list[Stroke]:
    return list(_strokes(marks, known, _MOST_SURFACES))


def _strokes(marks: Sequence[Mark], known: Known, depth: int) -> Iterator[Stroke]:
    owners, mover = Owners(marks, known), cache(partial(partial, moved))
    for mark in marks:
        if not (box := overlap(mark.box, mark.clip)):
            continue
        opacity_at = mark.opacity_at if mark.source or mark.is_solid else None
        candidates = (keys := owners.candidates.get(mark, ())) and [known.entities[key] for key in keys]
        if key := owners.sure.get(mark):
            to_window = mover(owners.camera_for(mark, key))
            yield Stroke(box, mark.origin.line, known.entities[key], to_window, opacity_at)
        elif mark.source or not mark.inner:
            yield Stroke(box, mark.origin.line, None, None, opacity_at, candidates)
        if mark.inner and depth:
            inner = _strokes(mark.inner, known, depth - 1)
            if key or candidates:  # the making of its picture hides nothing
                inner = (
                    it
                    for it in inner
                    if it.entity is not None and it.entity is not known.entities.get(key or 0)
                )
            yield from filter(None, (_carried(each, mark, box) for each in inner))


def _carried(stroke: Stroke, mark: Mark, shown: Box) -> Stroke | None:
    """From the surface that it was drawn on to where `mark` has put that."""
    (left, top, width, height), (x, y, across, down) = mark.part, mark.box
    if not overlap(stroke.box, mark.part):
        return None
    zoom_x, zoom_y = across / width, down / height
    inner_window, inner_opacity = stroke.to_window, stroke.opacity_at
    is_scenery = stroke.entity is None and not stroke.candidates

    def carry(box: Box | None) -> Box | None:
        return box and (
            x + (box[0] - left) * zoom_x,
            y + (box[1] - top) * zoom_y,
            box[2] * zoom_x,
            box[3] * zoom_y,
        )

    def opacity_at(at_x: float, at_y: float) -> float:
        """The layer may have been cleared since, which must hide no entity."""
        own = inner_opacity(left + (at_x - x) / zoom_x, top + (at_y - y) / zoom_y) if inner_opacity else 1
        return own * mark.opacity_at(at_x, at_y) if is_scenery else own

    if not (box := overlap(carry(stroke.box) or shown, shown)):
        return None
    to_window = (lambda own: carry(inner_window(own))) if inner_window else None
    return stroke._replace(box=box, to_window=to_window, opacity_at=inner_opacity and opacity_at)
