"""What the inspector shows of pygame's native objects."""

import sys
from itertools import permutations
from typing import Any

from ..kit import Pixels, View, fields_named, fit, keys_down


def _surface_pixels(kind: Any, surface: Any, width: int, height: int) -> Pixels | None:
    pygame, size = sys.modules["pygame"], kind.get_size(surface)
    if 0 in size:
        return None
    flat = kind(size, pygame.SRCALPHA, 32)  # a blit resolves palettes and colour keys
    flat.blit(surface, (0, 0))
    small = pygame.transform.smoothscale(flat, fit(size, width, height))
    return small.get_width(), small.get_height(), pygame.image.tobytes(small, "RGBA")


_RECT = View(
    fields_named("x", "y", "width", "height", "left", "top", "right", "bottom", "center", "size"),
    changed_by=("update", "normalize"),
)
_SWIZZLES = ["".join(axes) for length in (2, 3) for axes in permutations("xyz", length)]
_VECTOR = View(
    fields_named("x", "y", "z", "length"),
    changed_by=("update", "scale_to_length", "from_polar", "from_spherical", *_SWIZZLES),
)


def _keys(kind: Any, state: Any) -> list[str]:
    """By the names of pygame's constants, which need no display."""
    constants = vars(sys.modules["pygame.constants"])
    names = {
        code: name.removeprefix("KSCAN_") for name, code in constants.items() if name.startswith("KSCAN_")
    }
    return [
        names.get(code, str(code)).lower() for code, is_down in enumerate(tuple.__iter__(state)) if is_down
    ]


_KEYS = View(lambda *state: {"down": _keys(*state)}, summary=lambda *state: keys_down(_keys(*state)))
_SURFACE = fields_named("get_size", "get_bitsize", "get_alpha", "get_colorkey", "get_flags", "get_clip")
VIEWS = {
    "pygame.Rect": _RECT,
    "pygame.FRect": _RECT,
    "pygame.Vector2": _VECTOR,
    "pygame.Vector3": _VECTOR,
    "pygame.Color": View(fields_named("r", "g", "b", "a"), changed_by=("update", "set_length")),
    "pygame.ScancodeWrapper": _KEYS,
    "pygame.Surface": View(_SURFACE, _surface_pixels),
}
