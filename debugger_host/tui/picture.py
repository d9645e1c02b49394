"""Pictures in half blocks: a cell shows two pixels, one above the other, and they are about square."""

from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise, zip_longest

from ...protocol.messages.inspection import Picture
from .lines import Fragment, Line
from .theme import has_colour

Colour = tuple[int, int, int]
Pixels = Sequence[Sequence[Colour | None]]  # rows; None lets the background through
_SAMPLES = 3  # at least, along each side of a pixel that stands for many
_SHADES = "░▒▓█"


def half_blocks(pixels: Pixels) -> list[Line]:
    """Pixel (x, y) lands in cell (x, y // 2)."""
    draw = _coloured if has_colour() else _shaded
    pairs = zip_longest(pixels[::2], pixels[1::2], fillvalue=())
    return [
        [
            (style, text * len(list(run)))
            for (style, text), run in groupby(draw(*each) for each in zip_longest(*pair))
        ]
        for pair in pairs
    ]


def draw_picture(picture: Picture, width: int, height: int) -> list[Line]:
    """As large as fits in so many cells. It grows by whole factors only, so pixel art stays crisp."""
    if min(picture.width, picture.height) < 1 or len(picture.rgba) != picture.width * picture.height * 4:
        return []
    scale = min(width / picture.width, height * 2 / picture.height)
    scale = int(scale) or scale

    def pixel(x: int, y: int) -> Colour | None:
        at = (int(y / scale) * picture.width + int(x / scale)) * 4
        red, green, blue, alpha = picture.rgba[at : at + 4]
        return (red, green, blue) if alpha >= 96 else None

    columns, rows = range(int(picture.width * scale)), range(int(picture.height * scale))
    return half_blocks([[pixel(x, y) for x in columns] for y in rows])


def shrunk(picture: Picture, width: int, height: int) -> Picture:
    """An opaque picture within so many pixels. Each is a mean, so that small things do not vanish."""
    scale = min(width / picture.width, height / picture.height)
    if scale >= 1:
        return picture
    across, down = max(int(picture.width * scale), 1), max(int(picture.height * scale), 1)
    step, stride = max(int(1 / scale / _SAMPLES), 1), 4 * picture.width
    samples = -(-picture.width // step)
    edges = [x * samples // across for x in range(across + 1)]
    rgba = bytearray(b"\xff" * (4 * across * down))
    for y in range(down):
        rows = range(y * picture.height // down, (y + 1) * picture.height // down, step)
        for channel in range(3):
            lines = (picture.rgba[row * stride + channel : (row + 1) * stride : 4 * step] for row in rows)
            sums = [0, *accumulate(map(sum, zip(*lines, strict=True)))]
            means = [(sums[b] - sums[a]) // ((b - a) * len(rows)) for a, b in pairwise(edges)]
            rgba[4 * across * y + channel : 4 * across * (y + 1) : 4] = bytes(means)
    return Picture(across, down, bytes(rgba))


def _coloured(upper: Colour | None, lower: Colour | None) -> Fragment:
    if upper and lower:
        return f"fg:{_hex(upper)} bg:{_hex(lower)}", "▀"
    if upper:
        return f"fg:{_hex(upper)}", "▀"
    return (f"fg:{_hex(lower)}", "▄") if lower else ("", " ")


def _shaded(upper: Colour | None, lower: Colour | None) -> Fragment:
    if upper and lower:
        return "", _SHADES[(sum(upper) + sum(lower)) * len(_SHADES) // (6 * 256)]
    return "", "▀" if upper else "▄" if lower else " "


def _hex(colour: Colour) -> str:
    """Rounded to sixteen levels a channel, since prompt_toolkit keeps an entry for each colour."""
    return "#" + "".join(f"{round(channel / 17) * 17:02x}" for channel in colour)
