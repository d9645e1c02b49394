"""Numbers and boxes as characters, for the commands and the panes alike."""

import math
import struct
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from ..protocol.messages.ticks import SendMinimap

BLOCKS = " ▁▂▃▄▅▆▇█"


class Summary(NamedTuple):
    median: float
    p99: float
    worst: float

    @property
    def fps(self) -> float:
        return 1 / self.median if self.median else 0


def summarise(values: Sequence[float]) -> Summary:
    ordered = sorted(values)
    middle = len(ordered) // 2
    median = (ordered[middle] + ordered[~middle]) / 2  # importing `statistics` would add 3 ms to a launch
    return Summary(median, ordered[math.ceil(len(ordered) * 0.99) - 1], ordered[-1])


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms"


def sparkline(values: Sequence[float | None]) -> str:
    """From the least to the greatest. What is not a number leaves a gap."""
    numbers = [value / 2 for value in values if value is not None and math.isfinite(value)]
    if not numbers:
        return ""
    low, span = min(numbers), (max(numbers) - min(numbers)) or 1  # of halves, so that it cannot overflow
    return "".join(
        BLOCKS[1 + round((value / 2 - low) / span * 7) if value is not None and math.isfinite(value) else 0]
        for value in values
    )


def long_plot(values: Sequence[float | None], columns: int = 60, rows: int = 6) -> list[str]:
    """Each column spans the least to the greatest of its values, so that no spike is lost."""
    numbers = [each for each in values if each is not None]
    if not numbers or (low := min(numbers)) == (high := max(numbers)):
        return []
    columns, span = min(columns, len(values)), (high / 2 - low / 2) or 1  # of halves, as in `sparkline`
    grid = [[0] * columns for _ in range(rows)]
    for column in range(columns):
        part = values[column * len(values) // columns : (column + 1) * len(values) // columns]
        if halves := [each / 2 - low / 2 for each in part if each is not None]:
            first, last = (round(each / span * (2 * rows - 1)) for each in (min(halves), max(halves)))
            for level in range(first, last + 1):
                grid[-1 - level // 2][column] |= 1 << level % 2
    labels = [f"{high:.6g}", *[""] * (rows - 2), f"{low:.6g}"]
    width = max(map(len, labels))
    lines = ("".join(" ▄▀█"[cell] for cell in row).rstrip() for row in grid)
    return [f"{label:>{width}} │{line}" for label, line in zip(labels, lines, strict=True)]


class MapBox(NamedTuple):
    key: int
    kind: int  # an index into the minimap's kinds
    x: float
    y: float
    width: float
    height: float


def boxes_of(minimap: SendMinimap) -> Iterator[MapBox]:
    count = len(minimap.keys) // 8
    kinds = chain.from_iterable(repeat(index, kind[2]) for index, kind in enumerate(minimap.kinds))
    keys, boxes = struct.unpack_from(f"<{count}Q", minimap.keys), struct.iter_unpack("<4f", minimap.boxes)
    for key, kind, box in zip(keys, kinds, boxes, strict=False):
        if math.isfinite(sum(box)):
            yield MapBox(key, kind, *box)


def plot(minimap: SendMinimap, columns: int, rows: int, aspect: float = 1) -> list[list[MapBox | None]]:
    """The level as large as fits, with the box that is on top in each cell. `aspect` is a cell's height."""
    left, top, level_width, level_height = minimap.level
    scale = min(columns / level_width, rows * aspect / level_height)
    width, height = max(round(level_width * scale), 1), max(round(level_height * scale / aspect), 1)
    grid: list[list[MapBox | None]] = [[None] * width for _ in range(height)]
    for box in boxes_of(minimap):
        first, last = _span(box.x - left, box.width, width / level_width, width)
        for row in grid[slice(*_span(box.y - top, box.height, height / level_height, height))]:
            row[first:last] = [box] * (last - first)
    return grid[::-1] if minimap.y_is_up else grid


def _span(start: float, length: float, scale: float, cells: int) -> tuple[int, int]:
    first = min(max(int(start * scale), 0), cells - 1)
    return first, min(max(round((start + length) * scale), first + 1), cells)
