"""Where the on-screen log and the minimap go in the game's window."""

from typing import TYPE_CHECKING

from ...protocol.colors import WHITE, rgb_of
from ..logs.hud import Row, hud_rows
from .canvas import BACKGROUND, Patch, pixel
from .font import ROW_HEIGHT, render
from .minimap import Minimap

if TYPE_CHECKING:
    from .stage import Stage

MARGIN = 8
INDENT = 8
_LIGHT_BACKGROUND = bytes((232, 232, 232, 255))
_DARKEST_ON_DARK = 60


class Overlay:
    def __init__(self, stage: "Stage") -> None:
        self.minimap = Minimap(stage)
        self._drawn: dict[tuple[Row, int, int, int], Patch] = {}

    def patches(self, width: int, height: int) -> list[Patch]:
        rows, left, top = hud_rows(), MARGIN, MARGIN
        picture = self.minimap.patch()
        if not rows:
            return [picture] if picture else []
        if picture and picture.y < top + len(rows) * ROW_HEIGHT:
            below = picture.y + picture.height + MARGIN
            if picture.x > width // 2:
                width = picture.x
            elif below + len(rows) * ROW_HEIGHT <= height:
                top = below
            else:
                left = picture.x + picture.width + MARGIN
        places = [
            (row, left + row.indent * INDENT, top + number * ROW_HEIGHT, width - MARGIN)
            for number, row in enumerate(rows)
        ]
        self._drawn = {
            place: self._drawn.get(place) or _draw(*place) for place in places if place[1] < place[3]
        }
        return [*filter(None, [picture]), *self._drawn.values()]


def _draw(row: Row, x: int, y: int, right: int) -> Patch:
    rgb = rgb_of(row.color)
    ink = pixel(WHITE if rgb is None else rgb)
    brightness = 0.3 * ink[0] + 0.6 * ink[1] + 0.1 * ink[2]
    ground = BACKGROUND if brightness >= _DARKEST_ON_DARK else _LIGHT_BACKGROUND
    width, rgba = render(row.text, ink, ground, right - x)
    return Patch(x, y, width, ROW_HEIGHT, rgba)
