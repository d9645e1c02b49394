"""The rows of the timeline: bars of frame time, the track of the whole run, and the plots above it."""

import math
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from operator import attrgetter

from ..charts import BLOCKS
from ..features.ticks import DisplayValue, TickTime
from ..features.timeline import Stretch
from .lines import Fragment, Line

AXIS = 7  # cells
CURSOR = "class:badge-rewind"
ERROR, STOP, SLOW = ("class:error", "×"), ("class:pointer", "●"), ("class:changed", "▲")
_tick_of = attrgetter("tick")


@dataclass(frozen=True)
class Scale:
    """Spreads a run's ticks over some columns."""

    ticks: int
    columns: int

    def column_of(self, tick: int) -> int:
        return tick * self.columns // self.ticks

    def own(self, column: int) -> tuple[int, int]:
        """The ticks that begin in it, as a start and a stop. In a short run there may be none."""
        return -(-column * self.ticks // self.columns), -(-(column + 1) * self.ticks // self.columns)

    def shown(self, column: int) -> tuple[int, int]:
        start, stop = self.own(column)
        return (start, stop) if start < stop else (start - 1, start)


def mark_of(stretch: Stretch, slow: float) -> tuple[Fragment, int] | None:
    found = stretch.mark(slow)
    return found and ({"error": ERROR, "stop": STOP, "slow": SLOW}[found[0]], found[1])


def block(share: float, row: int, rows: int) -> str:
    """Of a bar that fills that share of its rows, counted from the foot."""
    return BLOCKS[min(max(round((share * rows - row) * 8), int(row == 0)), 8)]


def draw_bars(
    times: list[TickTime | None], rows: int, least_top: float, slow: float, cursor: int
) -> list[Line]:
    top = max(least_top, *(each.seconds for each in times if each), 1e-6)
    lines = []
    for row in reversed(range(rows)):
        label = f"{top * 1000 * (row + 1) / rows:.1f}" if (rows - row) % 2 else ""
        line = [("class:dim", f"{label[: AXIS - 1]:>{AXIS - 1}}┤")]
        for column, each in enumerate(times):
            bar, tone = " ", "dim"
            if each:
                bar = block(each.seconds / top, row, rows)
                is_work = (each.work / top * rows - row) * 8 > BLOCKS.index(bar) / 2
                tone = "error" if each.seconds > slow else "good" if is_work else "dim"
                tone = "name" if each.collecting > each.work / 2 else tone
            line.append((f"class:{'current class:pointer' if column == cursor else tone}", bar))
        lines.append(line)
    return lines


class Plot:
    """What `history` has found, with one value for each column."""

    def __init__(self, values: list[DisplayValue], scale: Scale) -> None:
        self.values, self.scale = values, scale
        numbers = _numbers(values)
        self.bounds = (min(numbers), max(numbers)) if numbers else None
        self._usual = sorted(numbers)[len(numbers) // 2] if numbers else 0.0
        self._columns = [self._column(column) for column in range(scale.columns)]

    def at(self, tick: int) -> DisplayValue | None:
        index = bisect_right(self.values, tick, key=_tick_of)
        return self.values[index - 1] if index and self.values[index - 1].tick == tick else None

    def _column(self, column: int) -> float | str:
        """The most unusual number, so that a spike shows. For other values, whether they change."""
        start, stop = (bisect_left(self.values, tick, key=_tick_of) for tick in self.scale.shown(column))
        if numbers := _numbers(self.values[start:stop]):
            return max(numbers, key=lambda number: abs(number - self._usual))
        if start == stop:
            return " "
        has_changed = len({each.text for each in self.values[max(start - 1, 0) : stop]}) > 1
        return "┃" if has_changed and self.scale.own(column) == self.scale.shown(column) else "┈"

    def draw(self, rows: int, cursor: int) -> list[Line]:
        low, high = (each / 2 for each in self.bounds or (0, 0))  # halves, so that nothing overflows
        lines = []
        for row in reversed(range(rows)):
            line = [("class:dim", " " * (AXIS - 1) + "┤")]
            for column, value in enumerate(self._columns):
                if isinstance(value, str):
                    cell = " " if row else value
                else:
                    cell = block((value / 2 - low) / ((high - low) or 1), row, rows)
                line.append(("class:current class:pointer" if column == cursor else "class:builtin", cell))
            lines.append(line)
        return lines


def _numbers(values: list[DisplayValue]) -> list[float]:
    return [each.number for each in values if each.number is not None and math.isfinite(each.number)]
