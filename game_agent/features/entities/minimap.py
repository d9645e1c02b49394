"""The minimap: every entity's box, read now and then, and drawn a little at a time."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, repeat
from typing import Any

from ...engines.pictures import BACKGROUND, OverlayPatch, pixel
from ...engines.registry import engines
from ...runtime.faults import safely
from ...world.clocks import effort
from ...world.ticks import ticks
from .survey import Survey, Surveyor

_SECONDS_A_TICK = 0.0002
_MOST_DEBT = 120 * _SECONDS_A_TICK
_BOXES_A_STEP = 250
_SMALLEST = 2  # pixels across, or nobody would see it
_SHARE_OF_WINDOW = 0.4


class Minimap:
    def __init__(self) -> None:
        self.surveyor = Surveyor(engines)
        self.report: Callable[[Survey], object] | None = None  # to a host
        self.is_shown_by_game = False
        self.is_shown_by_host: bool | None = None
        self.is_watched = False
        self._services = engines.services
        self._scale, self._offset = 0.12, (16, 16)
        self._patch: OverlayPatch | None = None
        self._work: Iterator[None] | None = None
        self._credit = 0.0
        self._worked_at = -1
        self._hear_ticks = ticks.ended.add_asleep(self._on_tick)

    def wake(self) -> None:
        """Until it is first shown or watched, it costs a tick nothing."""
        self._hear_ticks()
        if self._patches not in self._services.overlays:
            self._services.overlays.insert(0, self._patches)

    def configure(
        self, colors: Mapping[type, Any] | None, scale: float, offset: Sequence[int], show: bool
    ) -> None:
        if not 0 < scale < math.inf:
            raise ValueError(f"the minimap's scale must be above 0, not {scale!r}")
        x, y = map(int, offset)
        self.surveyor.choose(colors)
        self._scale, self._offset, self.is_shown_by_game = scale, (x, y), show
        if show:
            self.wake()

    @property
    def is_shown(self) -> bool:
        return self.is_shown_by_game if self.is_shown_by_host is None else self.is_shown_by_host

    def _patches(self, width: int, height: int, earlier: list[OverlayPatch]) -> list[OverlayPatch]:
        if not self.is_shown:
            self._patch = None
        elif self._patch:
            self._advance(ticks.count)
        else:
            self._work = None
            for _ in self._refresh(ticks.count):
                pass
        return [self._patch] if self._patch else []

    def _on_tick(self) -> None:
        if self.report and (self.is_watched or self.is_shown):
            self._services.clock.waiting(safely, self._advance, ticks.count - 1)

    def _advance(self, tick: int) -> None:
        """Spend this tick's share of time. A large level is refreshed less often, not more slowly."""
        if tick <= self._worked_at:
            return
        self._worked_at = tick
        self._credit = min(max(self._credit, -_MOST_DEBT), 0) + _SECONDS_A_TICK
        while self._credit > 0:
            started, self._work = effort(), self._work or self._refresh(tick)
            is_done = next(self._work, True)
            self._credit -= effort() - started
            if is_done:
                self._work = None
                return

    def _refresh(self, tick: int) -> Iterator[None]:
        survey = self.surveyor.survey(tick)
        if report := self.report:
            report(survey)
        if self.is_shown and all(self._services.size):
            yield from self._draw(survey)

    def _draw(self, survey: Survey) -> Iterator[None]:
        left, top, level_width, level_height = survey.level
        most_width, most_height = (side * _SHARE_OF_WINDOW for side in self._services.size)
        scale = min(self._scale * self.surveyor.unit, most_width / level_width, most_height / level_height)
        width, height = (max(math.ceil(side * scale), _SMALLEST) for side in (level_width, level_height))
        last_column, last_row = width - _SMALLEST, height - _SMALLEST
        rows = [bytearray(BACKGROUND * width) for _ in range(height)]
        inks = chain.from_iterable(repeat(pixel(color), count) for _, color, count in survey.kinds)
        boxes = zip(*[iter(survey.boxes)] * 4, inks, strict=True)
        while step := list(islice(boxes, _BOXES_A_STEP)):
            for x, y, w, h, ink in step:  # calls of min and max would double the time
                x, y = (x - left) * scale, (y - top) * scale
                column = int(x) if x < last_column else last_column
                row = int(y) if y < last_row else last_row
                columns, end = int(x + w * scale) - column, int(y + h * scale)
                run = ink * (columns if columns > _SMALLEST else _SMALLEST)
                span = slice(4 * column, 4 * column + len(run))
                for line in rows[row : end if end > row + _SMALLEST else row + _SMALLEST]:
                    line[span] = run
            if len(step) == _BOXES_A_STEP:
                yield
        self._patch = OverlayPatch(
            *self._offset, width, height, b"".join(rows[::-1] if survey.y_is_up else rows)
        )


the_minimap = cache(Minimap)


def minimap(
    colors: Mapping[type, str | Sequence[int]] | None = None,
    *,
    scale: float = 0.12,
    offset: tuple[int, int] = (16, 16),
    show: bool = True,
) -> None:
    """Draw the minimap in the window. `colors` chooses its classes; `show=False` keeps it to the host."""
    if __debug__:
        engines.use()
        the_minimap().configure(colors, scale, offset, show)
