"""Tells which entity a drawing call was for, and where the camera was. pygame itself knows neither."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from ..kit import Box, Line, Stroke, address_of, attempt, box_of_rect, overlap
from .named_values import fields_of

Kept = Callable[[], Any]  # gives a surface, or None once it has gone
_Offset = tuple[int, int]
_MOST_SIZE_RATIO = 2.5
_SURE_VOTERS = 50
_VOTERS = 8  # among the calls that could be for any of several entities
_MOST_SURFACES = 4  # between a call and the window
_FAINT = 32  # of alpha


class Origin(NamedTuple):
    line: Line | None
    named: Sequence[int] = ()  # the addresses of what the calls that led here name
    has_position: bool = False  # the last of them deals with one


class Mark:
    """One drawing call, in the pixels of the whole surface that it drew on."""

    source: Kept | None = None
    rect: Any = None  # at which that was put
    corner: tuple[float, float] = (0, 0)  # of the part of `source` that it took
    inner: "Sequence[Mark]" = ()  # what this frame had drawn on the source
    part: Box  # of the whole source, that those come from
    clip: Box
    shift: tuple[int, int]  # of the subsurface that it was aimed at

    def __init__(self, box: Box, origin: Origin) -> None:
        self.box, self.origin = box, origin

    @property
    def picture(self) -> int:
        """The source's address, while it lives."""
        source = self.source and self.source()
        return 0 if source is None else address_of(source)


class _Known:
    """The entities that have a box, by their addresses."""

    def __init__(self, entities: Iterable[Any], surface_type: Any) -> None:
        self.entities = {address_of(each): each for each in entities}
        self.surface_type = surface_type
        self.boxes: dict[int, Box] = {}
        self.owners: dict[int, list[int]] = defaultdict(list)  # by the address of an attribute's value
        for key, entity in self.entities.items():
            attempt(self._add, key, entity)

    def _add(self, key: int, entity: Any) -> None:
        x, y, width, height = box_of_rect(entity)
        if math.isfinite(x + y + width + height):
            self.boxes[key] = float(x), float(y), float(width), float(height)
            for part in set(map(address_of, fields_of(entity))):
                self.owners[part].append(key)


def strokes_of(marks: list[Mark], entities: Iterable[Any], surface_type: Any) -> list[Stroke]:
    return list(_strokes(marks, _Known(entities, surface_type), _MOST_SURFACES))


def _strokes(marks: Sequence[Mark], known: _Known, depth: int) -> Iterator[Stroke]:
    owners, camera = _owners_of(marks, known)
    for mark in marks:
        if not (box := overlap(mark.box, mark.clip)):
            continue
        shows_at = mark.source and partial(_shows_at, known.surface_type, mark.source, mark.box, mark.corner)
        if key := owners.get(mark):
            to_window = partial(_moved, _camera_for(mark, known.boxes[key], camera))
            yield Stroke(box, mark.origin.line, known.entities[key], to_window, shows_at)
        elif mark.source or not mark.inner:
            yield Stroke(box, mark.origin.line, None, None, shows_at)
        if mark.inner and depth:
            inner = _strokes(mark.inner, known, depth - 1)
            if key:
                inner = (it for it in inner if it.entity is not None and address_of(it.entity) != key)
            yield from filter(None, (_carried(each, mark, box) for each in inner))


def _owners_of(marks: Sequence[Mark], known: _Known) -> tuple[dict[Mark, int], _Offset | None]:
    """Also the offset from boxes to pixels that most agree on."""
    owners: dict[Mark, int] = {}
    unsure: list[tuple[Mark, list[int]]] = []
    guesses: dict[int, tuple[float, Mark]] = {}
    for mark in marks:
        sharing = known.owners.get(mark.picture, [])
        named = [key for key in mark.origin.named if key in known.boxes]
        at_its_rect = [] if mark.rect is None else known.owners.get(address_of(mark.rect), [])
        if sharing and (sure := [each for each in at_its_rect + named if each in sharing]):
            owners[mark] = sure[0]
        elif len(sharing) == 1 and not named:
            owners[mark] = sharing[0]
        elif sharing:
            unsure.append((mark, sharing))
        elif key := next(iter(at_its_rect or named * mark.origin.has_position), None):
            if (ratio := _size_ratio(mark.box, known.boxes[key])) < guesses.get(key, (_MOST_SIZE_RATIO,))[0]:
                guesses[key] = ratio, mark
    drawn = set(owners.values())
    owners |= {mark: key for key, (_, mark) in guesses.items() if key not in drawn}
    voters = list(owners.items())[:: len(owners) // _SURE_VOTERS + 1]
    votes = Counter(each for mark, key in voters for each in _offsets(mark, known.boxes[key]))
    for mark, sharing in unsure[:_VOTERS]:
        votes.update({each for key in sharing for each in _offsets(mark, known.boxes[key])})
    ranked = sorted(votes, key=lambda each: (-votes[each], each != (0, 0)))
    is_clear = ranked and (len(ranked) == 1 or ranked[0] == (0, 0) or votes[ranked[0]] > votes[ranked[1]])
    camera = ranked[0] if is_clear else None
    return owners | (_by_place(unsure, known, camera) if camera else {}), camera


def _by_place(unsure: list[tuple[Mark, list[int]]], known: _Known, camera: _Offset) -> dict[Mark, int]:
    """For entities that share a picture, where the call names none of them."""
    places: dict[tuple[int, int, int], int] = {}
    for source, sharing in {mark.picture: sharing for mark, sharing in unsure}.items():
        for key in sharing:
            for x, y in _anchors(known.boxes[key]):
                places[source, x + camera[0], y + camera[1]] = key
    near = [(0, 0), *((x, y) for x in (-1, 0, 1) for y in (-1, 0, 1))]  # a camera with fractions is rounded
    found = {}
    for mark, _ in unsure:
        tried = ((mark.picture, x + dx, y + dy) for dx, dy in near for x, y in _anchors(mark.box))
        if key := next(filter(None, map(places.get, tried)), 0):
            found[mark] = key
    return found


def _anchors(box: Box) -> list[_Offset]:
    """A picture is drawn at a box's corner, or around its middle."""
    x, y, width, height = box
    return [(int(x), int(y)), (int(x + width // 2), int(y + height // 2))]


def _offsets(mark: Mark, box: Box) -> list[_Offset]:
    (corner, middle), (own_corner, own_middle) = _anchors(mark.box), _anchors(box)
    by_corner = corner[0] - own_corner[0], corner[1] - own_corner[1]
    by_middle = middle[0] - own_middle[0], middle[1] - own_middle[1]
    return [by_corner] if by_corner == by_middle else [by_corner, by_middle]


def _camera_for(mark: Mark, box: Box, camera: _Offset | None) -> _Offset:
    """An entity that is drawn far from where the others' camera would put it has its own, as a HUD does."""
    own = _offsets(mark, box)
    if mark.shift in own:
        return mark.shift
    return camera if camera and overlap(_moved(camera, box), mark.box) else own[-1]


def _size_ratio(one: Box, other: Box) -> float:
    return max(max(a, b, 1) / max(min(a, b), 1) for a, b in zip(one[2:], other[2:], strict=True))


def _moved(offset: _Offset, box: Box) -> Box:
    return box[0] + offset[0], box[1] + offset[1], box[2], box[3]


def _shows_at(kind: Any, kept: Kept, box: Box, corner: tuple[float, float], x: float, y: float) -> bool:
    if (source := kept()) is None:
        return True
    place = int(x - box[0] + corner[0]), int(y - box[1] + corner[1])
    if not kind.get_rect(source).collidepoint(place):
        return False
    color, key, alpha = kind.get_at(source, place), kind.get_colorkey(source), kind.get_alpha(source)
    return min(color.a, 255 if alpha is None else alpha) >= _FAINT and not (key and color[:3] == key[:3])


def _carried(stroke: Stroke, mark: Mark, shown: Box) -> Stroke | None:
    """From the surface that it was drawn on to where `mark` has put that."""
    (left, top, width, height), (x, y, across, down) = mark.part, mark.box
    if not overlap(stroke.box, mark.part):
        return None
    zoom_x, zoom_y, inner_window, inner_shows = (
        across / width,
        down / height,
        stroke.to_window,
        stroke.shows_at,
    )

    def carry(box: Box | None) -> Box | None:
        return box and (
            x + (box[0] - left) * zoom_x,
            y + (box[1] - top) * zoom_y,
            box[2] * zoom_x,
            box[3] * zoom_y,
        )

    def shows_at(at_x: float, at_y: float) -> bool:
        return not inner_shows or inner_shows(left + (at_x - x) / zoom_x, top + (at_y - y) / zoom_y)

    box = overlap(carry(stroke.box) or shown, shown)
    to_window = (lambda own: carry(inner_window(own))) if inner_window else None
    return Stroke(box, stroke.line, stroke.entity, to_window, shows_at) if box else None
