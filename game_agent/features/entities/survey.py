"""Every entity's box and colour at one moment."""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import add, itemgetter
from typing import Any

from ....protocol.colors import NAMES, rgb_of
from ...engines.base import Actor, Box
from ...engines.registry import Engines
from ...runtime.faults import attempt
from ...runtime.limits import explain
from ...runtime.threads import InAgent
from .finding import Finder, flatten, key_of

MOST_BOXES = 10_000
_BACKDROP, _SHARE_OF_A_BACKDROP = 0x384038, 0.4  # a sky or a terrain is drawn dim
_GRID = 128  # the level's edges move in steps of this many pixels, so that the picture does not shiver
_FARTHEST = 1e9
AUTOMATIC_COLORS = [
    NAMES[name]
    for name in ("green", "red", "cyan", "yellow", "violet", "orange", "blue", "white", "tan", "teal", "pink")
]


@dataclass(eq=False, repr=False)
class Survey:
    """Plain numbers, which keep no entity alive."""

    tick: int
    level: Box
    y_is_up: bool
    kinds: list[tuple[str, int, int]]  # name, colour, and how many of the boxes in turn are its
    boxes: "array[float]"  # four numbers for each entity
    keys: "array[int]"


class Surveyor:
    def __init__(self, engines: Engines) -> None:
        self.finder = Finder(engines)
        self._engines, self._services = engines.installed, engines.services
        self._colors: dict[type, int] = {}
        self._automatic: dict[str, int] = {}

    def choose(self, colors: Mapping[type, Any] | None) -> None:
        chosen = {}
        for kind, color in (colors or {}).items():
            if not isinstance(kind, type):
                raise TypeError(f"minimap takes classes as keys, not {kind!r}")
            if (rgb := rgb_of(color)) is None:
                raise ValueError(
                    f"{color!r} is no colour; use (red, green, blue), '#rrggbb' or one of {', '.join(NAMES)}"
                )
            chosen[kind] = rgb
        self._colors, self.finder.chosen = chosen, tuple(chosen)

    def survey(self, tick: int) -> Survey:
        found, room = [], MOST_BOXES
        with InAgent():  # a `rect` may be a property of the game's, with a breakpoint in it
            for (name, kind), entities in self._by_kind().items():
                if (color := self._color_of(name, kind)) is None:
                    continue
                if len(entities) > room:
                    explain(f"the minimap holds {MOST_BOXES:,} boxes, and leaves out the other entities")
                if room:
                    measure = self.finder.sure_measure_of(type(entities[0]))
                    entities, numbers = measured(entities[:room], measure)
                    room -= len(entities)
                    found += [(numbers[2] * numbers[3], name, color, entities, numbers)] if entities else []
        found.sort(key=itemgetter(0), reverse=True)  # so that ground does not hide what is on it
        boxes, keys = array("f"), array("Q")
        for *_, entities, numbers in found:
            boxes += numbers
            keys.extend(map(key_of if type(entities[0]) is Actor else id, entities))
        level = self._level(boxes)
        backdrop = math.inf if self._colors else level[2] * level[3] * _SHARE_OF_A_BACKDROP
        kinds = [
            (name, _BACKDROP if area > backdrop and len(entities) == 1 else color, len(entities))
            for area, name, color, entities, _ in found
        ]
        return Survey(tick, level, any(each.y_is_up for each in self._engines), kinds, boxes, keys)

    def _by_kind(self) -> dict[tuple[str, type], list[Any]]:
        """Each entity once. Where its class is the engine's, which tells nothing, its group is its kind."""
        by_kind: dict[tuple[str, type], dict[int, Any]] = defaultdict(dict)
        unnamed: set[int] = set()
        for group in sorted(flatten(self.finder.groups()), key=lambda group: len(group.members)):
            for kind, members in _by_type(group.members).items():
                if kind is Actor:
                    for actor in members:
                        by_kind[actor.kind, type(actor.value)][actor.key] = actor
                elif self._colors or group.value is None or self._services.game_modules.has_class(kind):
                    by_kind[kind.__name__, kind].update(zip(map(id, members), members, strict=True))
                elif fresh := {id(each): each for each in members if id(each) not in unnamed}:
                    unnamed.update(fresh)
                    by_kind[group.name.rpartition(".")[2], kind].update(fresh)
        return {kind: list(entities.values()) for kind, entities in by_kind.items()}

    def _color_of(self, name: str, kind: type) -> int | None:
        if self._colors:
            return next((self._colors[base] for base in kind.__mro__ if base in self._colors), None)
        if len(self._automatic) > MOST_BOXES:
            self._automatic.clear()
        return self._automatic.setdefault(
            name, AUTOMATIC_COLORS[len(self._automatic) % len(AUTOMATIC_COLORS)]
        )

    @property
    def unit(self) -> float:
        return max((engine.pixels_per_unit for engine in self._engines), default=1.0)

    def _level(self, boxes: "array[float]") -> Box:
        """It holds every box and, where the game counts in pixels, the window."""
        grid, edges = _GRID / self.unit, []
        size = self._services.size if self.unit == 1 else (0, 0)
        for axis, window in enumerate(size):
            starts = boxes[axis::4].tolist()
            low = min(math.floor(min(starts, default=0) / grid) * grid, 0)
            high = max(map(add, starts, boxes[axis + 2 :: 4]), default=0)
            edges.append(
                (low, (window if 0 < window >= high else max(math.ceil(high / grid), 1) * grid) - low)
            )
        (x, width), (y, height) = edges
        return x, y, width, height


def _by_type(entities: list[Any]) -> dict[type, list[Any]]:
    by_type = defaultdict(list)
    for entity in entities:
        by_type[type(entity)].append(entity)
    return by_type


def _boxes_of(entities: list[Any], measure: Callable[[Any], Any]) -> "array[float] | None":
    numbers = [number for entity in entities for number in measure(entity)]
    return (
        array("f", numbers)
        if len(numbers) == 4 * len(entities) and math.hypot(*numbers) < _FARTHEST
        else None
    )


def measured(entities: list[Any], measure: Callable[[Any], Any]) -> tuple[list[Any], "array[float]"]:
    """Those that have a box, and their boxes. One that is half made, or lost at infinity, has none."""
    if (boxes := attempt(_boxes_of, entities, measure)) is not None:
        return entities, boxes
    kept, boxes = [], array("f")
    if len(entities) > 1:
        for entity in entities:
            one, box = measured([entity], measure)
            kept += one
            boxes += box
    return kept, boxes
