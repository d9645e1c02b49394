"""The land: ground that can be blown away, the backboard that shows where it was, and the stamps on it."""

import copy
from math import sin
from random import Random

from . import art
from .shapes import CELL, Bitmap, Rect

WIDTH, HEIGHT = 1920, 540
BEDROCK = HEIGHT - 4 * CELL  # no blast digs below this

_STRIP = 24  # pixels
_HOUSES = (210, 630, 1190, 1480, 1750)
_TREES = (70, 110, 330, 470, 760, 1080, 1340, 1380, 1610, 1860)


class Stamp:
    """It is solid and can be destroyed like the ground, but stands behind it and leaves no backboard."""

    def __init__(self, picture: list[str], x: float, ground: Bitmap) -> None:
        self.bitmap = Bitmap(picture)
        width, height = self.bitmap.columns * CELL, self.bitmap.rows * CELL
        left = (x - width / 2) // CELL * CELL
        foot = max(ground.top_at(x + side * width / 3) for side in (-1, 0, 1)) + 2 * CELL
        self.rect = Rect(left, foot - height, width, height)
        self.cells_at_first = self.bitmap.count()

    @property
    def is_ruined(self) -> bool:
        return self.bitmap.count() < self.cells_at_first * 0.3


class House(Stamp):
    pass


class Ground:
    """A strip of the land as a box, which is all that the minimap needs."""

    def __init__(self, x: int) -> None:
        self.rect = Rect(x, 0, _STRIP, HEIGHT)


class Terrain:
    def __init__(self, random: Random) -> None:
        self.ground = _hills(random)
        self.backboard = copy.deepcopy(self.ground)
        self.stamps = [Stamp(art.TREE, x, self.ground) for x in _TREES]
        self.stamps += [House(art.HOUSE, x, self.ground) for x in _HOUSES]
        self.strips = [Ground(x) for x in range(0, WIDTH, _STRIP)]
        self._measure_strips()

    @property
    def houses(self) -> list[Stamp]:
        return [stamp for stamp in self.stamps if isinstance(stamp, House)]

    def is_solid(self, x: float, y: float) -> bool:
        if y >= BEDROCK or self.ground.is_solid(x, y):
            return True
        return any(stamp.bitmap.is_solid(x - stamp.rect.x, y - stamp.rect.y) for stamp in self.stamps)

    def blast(self, x: float, y: float, radius: float) -> list[Stamp]:
        """Returns the stamps that it has brought down."""
        self.ground.carve(x, min(y, BEDROCK - radius - CELL), radius)
        for stamp in self.stamps:
            stamp.bitmap.carve(x - stamp.rect.x, y - stamp.rect.y, radius)
        ruined = [stamp for stamp in self.stamps if stamp.is_ruined]
        self.stamps = [stamp for stamp in self.stamps if stamp not in ruined]
        self._measure_strips()
        return ruined

    def _measure_strips(self) -> None:
        for strip in self.strips:
            strip.rect.y = self.ground.top_at(strip.rect.center[0])
            strip.rect.h = HEIGHT - strip.rect.y


def _hills(random: Random) -> Bitmap:
    rows, columns = HEIGHT // CELL, []
    for x in range(0, WIDTH, CELL):
        top = round((385 + 34 * sin(x / 170 + 0.6) + 12 * sin(x / 67)) / CELL)
        turf = "GG" + "g" * random.randint(1, 3) + "e"
        topsoil = random.choices("Dd", (14, 1), k=round(11 + 3 * sin(x / 41)))
        clay = random.choices("dDeS", (40, 2, 2, 0.3), k=round(17 + 4 * sin(x / 59 + 2)))
        deep = random.choices("eds", (24, 2, 1), k=rows // 3)
        column = "".join([" " * top, turf, *topsoil, *clay, *deep])[: BEDROCK // CELL]
        columns.append(column + "".join(random.choices("sK", (5, 1), k=rows - len(column))))
    return Bitmap(["".join(row) for row in zip(*columns, strict=True)])
