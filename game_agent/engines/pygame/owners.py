"""Tells which entity a drawing call was for, and where the camera was. pygame itself knows neither.

It takes two ties to name one: the call has both its picture and its place from that entity, or it has one of
them and draws just where the entity is. Whatever has less is a candidate.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from ..kit import Box, EngineServices, address_of, attempt, overlap
from .marks import Mark, Offset
from .named_values import fields_of, rect_of

_MOST_SIZE_RATIO = 2.5
_MOST_CANDIDATES = 5
_SURE_VOTERS = 20
_SURE_WEIGHT, _LEAST_VOTES = 2, 3  # so no entity alone, and no two guesses, make a camera
_NEAR = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]  # a camera with fractions is rounded


class Known:
    """The entities that have a box. Each one's key is its address."""

    def __init__(self, entities: Iterable[Any], pictures: set[int], services: EngineServices) -> None:
        self._services = services
        self.guessed: set[int] = set()  # whose position may be a corner or the middle
        self.entities: dict[int, Any] = {}
        self.boxes: dict[int, Box] = {}
        self._rects: list[Any] = []  # so that no address is used again
        self._by_rect: dict[int, list[int]] = defaultdict(list)
        self.holders: dict[int, list[int]] = defaultdict(list)  # of each picture, as an attribute
        self._holder_sets: dict[int, set[int]] = defaultdict(set)
        for entity in entities:
            attempt(self._add, entity, pictures)

    def _add(self, entity: Any, pictures: set[int]) -> None:
        box, rect = self._services.box_of(entity), rect_of(entity)
        if box and math.isfinite(sum(box)):
            key = address_of(entity)
            self.entities[key], self.boxes[key] = entity, box
            self._rects.append(rect)
            if self._services.has_guessed_box(entity):
                self.guessed.add(key)
            self._by_rect[address_of(rect)].append(key)
            for picture in pictures.intersection(map(address_of, fields_of(entity))):
                self.holders[picture].append(key)
                self._holder_sets[picture].add(key)

    def at_rect(self, mark: Mark) -> list[int]:
        return [] if mark.rect is None else self._by_rect.get(address_of(mark.rect), [])

    def placing(self, mark: Mark) -> list[int]:
        keys = self.at_rect(mark)
        if not mark.origin.placed:
            return keys
        for address in [address_of(each()) for each in mark.origin.placed]:
            keys = keys + ([address] if address in self.boxes else self._by_rect.get(address, []))
        return list(dict.fromkeys(keys))

    def picturing(self, mark: Mark) -> list[int]:
        paths = ([address_of(each()) for each in path] for path in mark.origin.pictured)
        keys = (next(filter(self.boxes.__contains__, path), 0) for path in paths)
        return list(dict.fromkeys(filter(None, keys)))

    def has_picture(self, key: int, mark: Mark) -> bool:
        """As an attribute, or else by a way such as `images[enemy.kind]`."""
        if key in self._holder_sets[picture := mark.picture]:
            return True
        return self.picturing(mark) == [key] and picture not in self.holders and self.is_alike(key, mark)

    def offsets(self, key: int, mark: Mark) -> list[Offset]:
        """The cameras by which the mark would be just where that entity is."""
        own = _offsets(mark, box := self.boxes[key])
        if key not in self.guessed:
            return own
        (corner, middle), (own_corner, own_middle) = _anchors(mark.box), _anchors(box)
        own += [(a[0] - b[0], a[1] - b[1]) for a, b in ((middle, own_corner), (corner, own_middle))]
        is_unmoved = any(mark.shift == (x + dx, y + dy) for x, y in own for dx, dy in _NEAR)
        return [mark.shift] if is_unmoved else own

    def is_alike(self, key: int, mark: Mark) -> bool:
        sides = zip(self.boxes[key][2:], mark.box[2:], strict=True)
        return all(max(a, b) < _MOST_SIZE_RATIO * max(min(a, b), 1) for a, b in sides)


class Owners:
    """For the marks of one surface."""

    def __init__(self, marks: Sequence[Mark], known: Known) -> None:
        self._known = known
        self.sure = self._tied_twice(marks)
        self.candidates: dict[Mark, list[int]] = {}
        drawn = set(self.sure.values())
        unnamed: dict[int, list[Mark]] = defaultdict(list)  # by their picture
        for mark in marks:
            if mark in self.sure:
                continue
            if named := [key for key in self._named_by(mark) if key not in drawn]:
                self.candidates[mark] = named
            elif picture := mark.picture:
                unnamed[picture].append(mark)
        crowds = [
            (alike, holders)
            for picture, alike in unnamed.items()
            if (holders := [key for key in known.holders.get(picture, ()) if key not in drawn])
        ]
        self._weak: set[Mark] = set()  # too few to show which point of a guessed box the game means
        for alike, holders in crowds:
            self.candidates |= self._paired(alike, holders)
            if len(holders) < _LEAST_VOTES and not known.guessed.isdisjoint(holders):
                self._weak.update(alike)
        self._votes = self._count_votes()
        self._cameras = {offset for offset, votes in self._votes.items() if votes >= _LEAST_VOTES}
        self._confirm()
        for alike, holders in crowds:
            self._guess(
                [each for each in alike if not (each in self.sure or each in self.candidates)], holders
            )

    def _tied_twice(self, marks: Sequence[Mark]) -> dict[Mark, int]:
        """A line that draws for one entity in many places draws its bullets, tiles or lives."""
        known, found = self._known, {}
        places: dict[object, Box | None] = {}
        for mark in marks:
            if len(keys := known.placing(mark)) == 1 and known.has_picture(key := keys[0], mark):
                found[mark] = key
                if places.setdefault((key, mark.origin.line), mark.box) != mark.box:
                    places[key, mark.origin.line] = None
        return {mark: key for mark, key in found.items() if places[key, mark.origin.line]}

    def _named_by(self, mark: Mark) -> list[int]:
        known = self._known
        if not (mark.origin.placed or mark.origin.pictured):
            return known.at_rect(mark)
        keys = dict.fromkeys(known.placing(mark) + known.picturing(mark))
        return [key for key in keys if key in known.at_rect(mark) or known.is_alike(key, mark)]

    def _paired(self, marks: list[Mark], holders: list[int]) -> dict[Mark, list[int]]:
        """If the blits of one picture form the very pattern that its holders do."""
        for anchor in (0, 1) if len(marks) == len(holders) else ():
            drawn = [_anchors(mark.box)[anchor] for mark in marks]
            own = [_anchors(self._known.boxes[key])[anchor] for key in holders]
            across, down = (min(it[axis] for it in drawn) - min(it[axis] for it in own) for axis in (0, 1))
            places = _places(zip(own, holders, strict=True))
            found = {
                mark: _near(places, x - across, y - down) for mark, (x, y) in zip(marks, drawn, strict=True)
            }
            if all(found.values()) and len({key for keys in found.values() for key in keys}) == len(holders):
                return found
        return {}

    def _count_votes(self) -> Counter[Offset]:
        """For offsets from boxes to pixels. An entity has one voice for each."""
        sure = list(self.sure.items())[:: len(self.sure) // _SURE_VOTERS + 1]
        voters = [(mark, keys[0], 1) for mark, keys in self.candidates.items() if len(keys) == 1]
        voters += [(mark, key, _SURE_WEIGHT) for mark, key in sure]
        offsets, votes = self._known.offsets, Counter[Offset]()
        voices = {(it, key): weight for mark, key, weight in voters for it in offsets(key, mark)}
        for (offset, _), weight in voices.items():
            votes[offset] += weight
        return votes

    def _confirm(self) -> None:
        for mark, keys in list(self.candidates.items()):
            there = [key for key in keys if self._is_at(key, mark)]
            if len(there) == 1 and mark not in self._weak:
                self.sure[mark] = there[0]
                del self.candidates[mark]
            else:
                self.candidates[mark] = (there or keys)[:_MOST_CANDIDATES]

    def _is_at(self, key: int, mark: Mark) -> bool:
        if key in self._known.at_rect(mark):
            return True
        near = {(x + dx, y + dy) for x, y in self._known.offsets(key, mark) for dx, dy in _NEAR}
        return mark.shift in near or not near.isdisjoint(self._cameras)

    def _guess(self, marks: list[Mark], holders: list[int]) -> None:
        """In a row of like tiles, a camera that is a whole tile off would fit just as well."""
        if not marks:
            return
        places = _places((each, key) for key in holders for each in _anchors(self._known.boxes[key]))
        for mark in marks:
            across, down = self._camera or mark.shift
            there = {key: 0 for x, y in _anchors(mark.box) for key in _near(places, x - across, y - down)}
            if there or len(holders) <= _MOST_CANDIDATES:
                self.candidates[mark] = list(there or holders)[:_MOST_CANDIDATES]

    @cached_property
    def _camera(self) -> Offset | None:
        """The one that most agree on."""
        votes = self._votes
        ranked = sorted(self._cameras, key=lambda each: (-votes[each], each != (0, 0)))
        is_clear = ranked and (len(ranked) == 1 or ranked[0] == (0, 0) or votes[ranked[0]] > votes[ranked[1]])
        return ranked[0] if is_clear else None

    def camera_for(self, mark: Mark, key: int) -> Offset:
        """One that is drawn far from where the others' camera would put it has its own, as a HUD does."""
        box, (across, down) = self._known.boxes[key], mark.shift
        if mark.box[:2] == (box[0] + across, box[1] + down) or mark.shift in self._known.offsets(key, mark):
            return mark.shift
        camera = self._camera
        return camera if camera and overlap(moved(camera, box), mark.box) else _offsets(mark, box)[-1]


def moved(offset: Offset, box: Box) -> Box:
    return box[0] + offset[0], box[1] + offset[1], box[2], box[3]


def _places(anchors: Iterable[tuple[Offset, int]]) -> dict[Offset, list[int]]:
    places = defaultdict(list)
    for place, key in anchors:
        places[place].append(key)
    return places


def _near(places: dict[Offset, list[int]], x: int, y: int) -> list[int]:
    return [key for dx, dy in _NEAR for key in places.get((x + dx, y + dy), ())]


def _anchors(box: Box) -> list[Offset]:
    """A picture is drawn at a box's corner, or around its middle."""
    x, y, width, height = box
    return [(int(x), int(y)), (int(x + width // 2), int(y + height // 2))]


def _offsets(mark: Mark, box: Box) -> list[Offset]:
    (corner, middle), (own_corner, own_middle) = _anchors(mark.box), _anchors(box)
    by_corner = corner[0] - own_corner[0], corner[1] - own_corner[1]
    by_middle = middle[0] - own_middle[0], middle[1] - own_middle[1]
    return [by_corner] if by_corner == by_middle else [by_corner, by_middle]
