"""The minimap: every entity's box, read now and then, and drawn a little at a time."""

import math
import sys
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice, repeat
from operator import add
from time import thread_time
from typing import TYPE_CHECKING, Any

from ...protocol.colors import NAMES, rgb_of
from ..threads import Inside
from .canvas import BACKGROUND, Patch, pixel
from .clock import true_time
from .counter import ticks
from .finding import Actor, Finder, flatten, key_of
from .seam import Box

if TYPE_CHECKING:
    from .stage import Stage

MOST_BOXES = 10_000
_SECONDS_A_TICK = 0.0002
_MOST_DEBT = 120 * _SECONDS_A_TICK
_BOXES_A_STEP = 250
_SHARE_OF_WINDOW = 0.4
_GRID = 128  # the level's edges move in steps of this many pixels, so that the picture does not shiver
_FARTHEST = 1e9
# Time lost to other programs is not ours to pay back. Windows counts a thread's own in steps of 16 ms.
_effort = true_time if sys.platform == "win32" else thread_time
_AUTOMATIC = [
    NAMES[name]
    for name in ("green", "red", "cyan", "yellow", "violet", "orange", "blue", "white", "tan", "teal", "pink")
]


@dataclass(frozen=True)
class Survey:
    """Plain numbers, which keep no entity alive."""

    tick: int
    level: Box
    y_is_up: bool
    kinds: list[tuple[str, int, int]]  # name, colour, and how many of the boxes in turn are its
    boxes: "array[float]"  # four numbers for each entity
    keys: "array[int]"


class Minimap:
    def __init__(self, stage: "Stage") -> None:
        self.finder = Finder(stage)
        self.report: Callable[[Survey], object] | None = None  # to a host
        self.is_shown_by_game = False
        self.is_shown_by_host: bool | None = None
        self.is_watched = False
        self._stage = stage
        self._scale, self._offset = 0.12, (16, 16)
        self._colors: dict[type, int] = {}
        self._automatic: dict[str, int] = {}
        self._patch: Patch | None = None
        self._work: Iterator[None] | None = None
        self._credit = 0.0
        self._worked_at = -1
        ticks.ended.add(self._on_tick)

    def configure(
        self, colors: Mapping[type, Any] | None, scale: float, offset: Sequence[int], show: bool
    ) -> None:
        chosen = {}
        for kind, color in (colors or {}).items():
            if not isinstance(kind, type):
                raise TypeError(f"minimap takes classes as keys, not {kind!r}")
            if (rgb := rgb_of(color)) is None:
                raise ValueError(
                    f"{color!r} is no colour; use (red, green, blue), '#rrggbb' or one of {', '.join(NAMES)}"
                )
            chosen[kind] = rgb
        if not 0 < scale < math.inf:
            raise ValueError(f"the minimap's scale must be above 0, not {scale!r}")
        x, y = map(int, offset)
        self._colors, self.finder.chosen = chosen, tuple(chosen)
        self._scale, self._offset, self.is_shown_by_game = scale, (x, y), show

    @property
    def is_shown(self) -> bool:
        return self.is_shown_by_game if self.is_shown_by_host is None else self.is_shown_by_host

    def patch(self) -> Patch | None:
        if not self.is_shown:
            self._patch = None
        elif self._patch:
            self._advance(ticks.count + 1)
        else:
            self._work = None
            for _ in self._refresh(ticks.count + 1):
                pass
        return self._patch

    def _on_tick(self) -> None:
        if self.report and (self.is_watched or self.is_shown):
            self._stage.clock.waiting(self._stage.safely, self._advance, ticks.count)

    def _advance(self, tick: int) -> None:
        """Spend this tick's share of time. A large level is refreshed less often, not more slowly."""
        if tick <= self._worked_at:
            return
        self._worked_at = tick
        self._credit = min(max(self._credit, -_MOST_DEBT), 0) + _SECONDS_A_TICK
        while self._credit > 0:
            started, self._work = _effort(), self._work or self._refresh(tick)
            is_done = next(self._work, True)
            self._credit -= _effort() - started
            if is_done:
                self._work = None
                return

    def _refresh(self, tick: int) -> Iterator[None]:
        survey = self.survey(tick)
        if report := self.report:
            report(survey)
        if self.is_shown and all(self._stage.size):
            yield from self._draw(survey)

    def survey(self, tick: int) -> Survey:
        found, room = [], MOST_BOXES
        with Inside():  # a `rect` may be a property of the game's, with a breakpoint in it
            for (name, kind), entities in self._by_kind().items():
                if room and (color := self._color_of(name, kind)) is not None:
                    entities, numbers = measured(entities[:room], self.finder.measure_of(type(entities[0])))
                    room -= len(entities)
                    found += [(name, color, entities, numbers)] if entities else []
        found.sort(key=lambda each: -each[3][2] * each[3][3])  # so that ground does not hide what is on it
        boxes, keys = array("f"), array("Q")
        for _, _, entities, numbers in found:
            boxes += numbers
            keys.extend(map(key_of if type(entities[0]) is Actor else id, entities))
        kinds = [(name, color, len(entities)) for name, color, entities, _ in found]
        y_is_up = any(engine.y_is_up for engine in self._stage.engines)
        return Survey(tick, self._level(boxes), y_is_up, kinds, boxes, keys)

    def _by_kind(self) -> dict[tuple[str, type], list[Any]]:
        """Each entity once. Where its class is the engine's, which tells nothing, its group is its kind."""
        by_kind: dict[tuple[str, type], dict[int, Any]] = defaultdict(dict)
        unnamed: set[int] = set()
        for group in sorted(flatten(self.finder.groups()), key=lambda group: len(group.members)):
            for kind, members in _by_type(group.members).items():
                if kind is Actor:
                    for actor in members:
                        by_kind[actor.kind, type(actor.value)][actor.key] = actor
                elif self._colors or group.value is None or self._stage.ownership.has_class(kind):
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
        return self._automatic.setdefault(name, _AUTOMATIC[len(self._automatic) % len(_AUTOMATIC)])

    @property
    def _unit(self) -> float:
        return max((engine.pixels_per_unit for engine in self._stage.engines), default=1.0)

    def _level(self, boxes: "array[float]") -> Box:
        """It holds every box and, where the game counts in pixels, the window."""
        grid, edges = _GRID / self._unit, []
        for axis, window in enumerate(self._stage.size if self._unit == 1 else (0, 0)):
            starts = boxes[axis::4].tolist()
            low = min(math.floor(min(starts, default=0) / grid) * grid, 0)
            high = max(map(add, starts, boxes[axis + 2 :: 4]), default=0)
            edges.append(
                (low, (window if 0 < window >= high else max(math.ceil(high / grid), 1) * grid) - low)
            )
        (x, width), (y, height) = edges
        return x, y, width, height

    def _draw(self, survey: Survey) -> Iterator[None]:
        left, top, level_width, level_height = survey.level
        most_width, most_height = (side * _SHARE_OF_WINDOW for side in self._stage.size)
        scale = min(self._scale * self._unit, most_width / level_width, most_height / level_height)
        width, height = max(math.ceil(level_width * scale), 1), max(math.ceil(level_height * scale), 1)
        rows = [bytearray(BACKGROUND * width) for _ in range(height)]
        inks = chain.from_iterable(repeat(pixel(color), count) for _, color, count in survey.kinds)
        boxes = zip(*[iter(survey.boxes)] * 4, inks, strict=True)
        while step := list(islice(boxes, _BOXES_A_STEP)):
            for x, y, w, h, ink in step:  # calls of min and max would double the time
                x, y = (x - left) * scale, (y - top) * scale
                column = int(x) if x < width else width - 1
                row = int(y) if y < height else height - 1
                run = ink * (int(x + w * scale) - column) or ink
                span = slice(4 * column, 4 * column + len(run))
                for line in rows[row : int(y + h * scale) * (h > 0)] or rows[row : row + 1]:
                    line[span] = run
            if len(step) == _BOXES_A_STEP:
                yield
        self._patch = Patch(*self._offset, width, height, b"".join(rows[::-1] if survey.y_is_up else rows))


def _by_type(entities: list[Any]) -> dict[type, list[Any]]:
    by_type = defaultdict(list)
    for entity in entities:
        by_type[type(entity)].append(entity)
    return by_type


def measured(entities: list[Any], measure: Callable[[Any], Any]) -> tuple[list[Any], "array[float]"]:
    """Those that have a box, and their boxes. One that is half made, or lost at infinity, has none."""
    try:
        numbers = [number for entity in entities for number in measure(entity)]
        if len(numbers) == 4 * len(entities) and math.hypot(*numbers) < _FARTHEST:
            return entities, array("f", numbers)
    except Exception:
        pass
    kept, boxes = [], array("f")
    for entity in entities if len(entities) > 1 else ():
        one, box = measured([entity], measure)
        kept += one
        boxes += box
    return kept, boxes
