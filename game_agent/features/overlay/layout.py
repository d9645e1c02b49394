"""Where the on-screen log goes in the game's window."""

from collections.abc import Callable
from typing import NamedTuple

from ....protocol.colors import WHITE, rgb_of
from ...engines.pictures import BACKGROUND, OverlayPatch, pixel
from .font import ROW_HEIGHT, render

MARGIN = 8
INDENT = 8
_LIGHT_BACKGROUND = bytes((232, 232, 232, 255))
_DARKEST_ON_DARK = 60


class Row(NamedTuple):
    text: str
    indent: int
    color: str  # a name in lower case, or #rrggbb
    key: str


class Layout:
    def __init__(self, rows: Callable[[], tuple[Row, ...]]) -> None:
        self._rows = rows
        self._drawn: dict[tuple[Row, int, int, int], OverlayPatch] = {}

    def patches(self, width: int, height: int, earlier: list[OverlayPatch]) -> list[OverlayPatch]:
        """The rows make way for an earlier picture, such as the minimap."""
        rows, left, top = self._rows(), MARGIN, MARGIN
        picture = next((each for each in earlier if not each.has_holes), None)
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
        return list(self._drawn.values())


def _draw(row: Row, x: int, y: int, right: int) -> OverlayPatch:
    rgb = rgb_of(row.color)
    ink = pixel(WHITE if rgb is None else rgb)
    brightness = 0.3 * ink[0] + 0.6 * ink[1] + 0.1 * ink[2]
    ground = BACKGROUND if brightness >= _DARKEST_ON_DARK else _LIGHT_BACKGROUND
    width, rgba = render(row.text, ink, ground, right - x)
    return OverlayPatch(x, y, width, ROW_HEIGHT, rgba)
