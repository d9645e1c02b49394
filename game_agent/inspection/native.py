"""What objects written in C hold. Each is known by name, so that no engine is ever imported."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...protocol.messages.inspection import Picture
from .attributes import type_name

_MOST_PIXELS = 512


@dataclass(frozen=True)
class Native:
    """Its functions get the native class and the object, so that a subclass's overrides do not run."""

    fields: Callable[[Any, Any], dict[str, object]]
    picture: Callable[[Any, Any, int, int], Picture | None] | None = None
    rows: bool = False  # it has items, by index


def _read(*names: str) -> Callable[[Any, Any], dict[str, object]]:
    """`get_size` is called and shown as `size`."""

    def fields(kind: Any, value: Any) -> dict[str, object]:
        found = {name: getattr(kind, name).__get__(value) for name in names if hasattr(kind, name)}
        return {name.removeprefix("get_"): item() if callable(item) else item for name, item in found.items()}

    return fields


def _fit(size: tuple[int, int], width: int, height: int) -> tuple[int, int]:
    scale = min(min(width, _MOST_PIXELS) / size[0], min(height, _MOST_PIXELS) / size[1], 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def _surface_picture(kind: Any, surface: Any, width: int, height: int) -> Picture | None:
    pygame, size = sys.modules["pygame"], kind.get_size(surface)
    if 0 in size:
        return None
    flat = kind(size, pygame.SRCALPHA, 32)  # a blit resolves palettes and colour keys
    flat.blit(surface, (0, 0))
    small = pygame.transform.smoothscale(flat, _fit(size, width, height))
    return Picture(small.get_width(), small.get_height(), pygame.image.tobytes(small, "RGBA"))


def _image_picture(kind: Any, image: Any, width: int, height: int) -> Picture | None:
    if 0 in image.size:
        return None
    small = kind.convert(image, "RGBA").resize(_fit(image.size, width, height))
    return Picture(small.width, small.height, small.tobytes())


def _array_picture(kind: Any, array: Any, width: int, height: int) -> Picture | None:
    if array.ndim != 3 or array.shape[2] not in (3, 4) or array.dtype != "uint8" or not array.size:
        return None
    numpy = sys.modules["numpy"]
    width, height = _fit((array.shape[1], array.shape[0]), width, height)
    rows, columns = (
        numpy.arange(height) * array.shape[0] // height,
        numpy.arange(width) * array.shape[1] // width,
    )
    pixels = numpy.full((height, width, 4), 255, "uint8")
    pixels[..., : array.shape[2]] = numpy.asarray(array)[rows[:, None], columns]
    return Picture(width, height, pixels.tobytes())


_RECT = Native(_read("x", "y", "width", "height", "left", "top", "right", "bottom", "center", "size"))
_VECTOR = Native(_read("x", "y", "z", "length"))
_SURFACE = _read("get_size", "get_bitsize", "get_alpha", "get_colorkey", "get_flags", "get_clip")
_NATIVES = {
    ("pygame", "Rect"): _RECT,
    ("pygame", "FRect"): _RECT,
    ("pygame", "Vector2"): _VECTOR,
    ("pygame", "Vector3"): _VECTOR,
    ("pygame", "Color"): Native(_read("r", "g", "b", "a")),
    ("pygame", "Surface"): Native(_SURFACE, _surface_picture),
    ("numpy", "ndarray"): Native(_read("shape", "dtype", "size", "nbytes"), _array_picture, rows=True),
    ("PIL", "Image"): Native(_read("size", "mode"), _image_picture),
    ("arcade", "Texture"): Native(
        _read("size", "image"),
        lambda kind, texture, *room: _image_picture(type(texture.image), texture.image, *room),
    ),
    ("panda3d", "LVecBase2f"): _VECTOR,
    ("panda3d", "LVecBase3f"): _VECTOR,
    ("panda3d", "NodePath"): Native(
        lambda kind, node: (
            {}  # the getters assert on an empty path
            if kind.is_empty(node)
            else _read("get_name", "get_pos", "get_hpr", "get_scale", "get_parent")(kind, node)
            | {"children": list(kind.get_children(node))}
        )
    ),
}


def native_of(value: object) -> tuple[type, Native] | None:
    for kind in type.__dict__["__mro__"].__get__(type(value)):
        package = str(type.__dict__["__module__"].__get__(kind)).partition(".")[0]
        if native := _NATIVES.get((package, type_name(kind))):
            return kind, native
    return None
