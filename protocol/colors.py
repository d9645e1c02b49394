"""The colour names that a game may use, which mean the same in its window and on the host."""

import re
from collections.abc import Sequence

WHITE = 0xFFFFFF
# Lighter than their namesakes on the web, because they are drawn on a dark ground.
NAMES = {
    "black": 0x000000,
    "blue": 0x4070FF,
    "brown": 0xA5683A,
    "cyan": 0x00FFFF,
    "gold": 0xFFD700,
    "gray": 0x909090,
    "green": 0x00D040,
    "grey": 0x909090,
    "lime": 0x80FF00,
    "magenta": 0xFF00FF,
    "maroon": 0xB03060,
    "navy": 0x3040B0,
    "olive": 0x909020,
    "orange": 0xFFA500,
    "pink": 0xFFA0C0,
    "purple": 0xA050F0,
    "red": 0xFF0000,
    "silver": 0xC0C0C0,
    "tan": 0xD2B48C,
    "teal": 0x10A0A0,
    "violet": 0xEE82EE,
    "white": WHITE,
    "yellow": 0xFFFF00,
}


def rgb_of(color: str | Sequence[int]) -> int | None:
    """0xRRGGBB for a name (after `dark` or `light` too), "#rrggbb" or (red, green, blue); else None."""
    if not isinstance(color, str):
        try:
            red, green, blue, *_ = color
            return int.from_bytes(bytes((red, green, blue)))
        except (TypeError, ValueError):
            return None
    name = color.lower().replace(" ", "")
    if re.fullmatch("#[0-9a-f]{6}", name):
        return int(name[1:], 16)
    for shade, added in (("dark", 0), ("light", 0x808080)):
        if name.startswith(shade) and (plain := NAMES.get(name.removeprefix(shade))) is not None:
            return (plain >> 1 & 0x7F7F7F) + added
    return NAMES.get(name)
