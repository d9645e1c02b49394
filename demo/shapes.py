"""Boxes in pixels, and pictures made of cells that a blast can carve."""

from dataclasses import dataclass
from math import hypot, isqrt

CELL = 3  # pixels
EMPTY = ord(" ")


@dataclass
class Rect:
    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, x: float, y: float, w: float, h: float) -> "Rect":
        return cls(x - w / 2, y - h / 2, w, h)

    @property
    def center(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    def overlaps(self, other: "Rect") -> bool:
        return -self.w < self.x - other.x < other.w and -self.h < self.y - other.y < other.h

    def distance_to(self, x: float, y: float) -> float:
        return hypot(max(self.x - x, 0, x - self.x - self.w), max(self.y - y, 0, y - self.y - self.h))

    def __repr__(self) -> str:
        return f"Rect({self.x:.0f}, {self.y:.0f}, {self.w:.0f}, {self.h:.0f})"


class Bitmap:
    """Each cell is a letter of the palette, or a space. It is asked in pixels from its top left."""

    def __init__(self, rows: list[str]) -> None:
        self.columns, self.rows = max(map(len, rows)), len(rows)
        self.cells = bytearray("".join(row.ljust(self.columns) for row in rows), "ascii")

    def __repr__(self) -> str:
        return f"<Bitmap of {self.columns} by {self.rows}>"

    def count(self) -> int:
        return len(self.cells) - self.cells.count(EMPTY)

    def is_solid(self, x: float, y: float) -> bool:
        column, row = int(x // CELL), int(y // CELL)
        is_inside = 0 <= column < self.columns and 0 <= row < self.rows
        return is_inside and self.cells[row * self.columns + column] != EMPTY

    def top_at(self, x: float) -> int:
        column = self.cells[int(x // CELL) :: self.columns]
        return (self.rows - len(column.lstrip())) * CELL

    def carve(self, x: float, y: float, radius: float) -> None:
        column, middle, reach = int(x // CELL), int(y // CELL), int(radius // CELL)
        for row in range(max(middle - reach, 0), min(middle + reach + 1, self.rows)):
            half = isqrt(reach * (reach + 1) - (row - middle) ** 2)
            first, end = max(column - half, 0), min(column + half + 1, self.columns)
            if first < end:
                self.cells[row * self.columns + first : row * self.columns + end] = b" " * (end - first)
