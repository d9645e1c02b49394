"""How to show an object that is written in C. Its class is known by name, so that we never import it."""

import sys
from collections.abc import Callable, Iterable
from typing import Any

from ...protocol.messages.base import record
from ..world.looks import NotRecorded

_MOST_PIXELS = 512

Pixels = tuple[int, int, bytes]  # width, height, and RGBA with the top row first


@record
class View:
    """Its functions get the native class and the object, so that a subclass's overrides do not run."""

    fields: Callable[[Any, Any], dict[str, object]]
    picture: Callable[[Any, Any, int, int], Pixels | None] | None = None  # within a width and a height
    rows: bool = False  # it has items, by index
    # Of a value that only its attributes, its items, its `_ip` methods and these can change. See `watch`.
    changed_by: tuple[str, ...] = ()
    summary: Callable[[Any, Any], str] | None = None  # in place of its `repr`
    are_attributes: bool = False  # each field is one of the object's, though the native class lacks it
    narrowed: "Callable[[Any], View] | None" = None  # for one class that stands for many, as cffi's does


def fields_named(*names: str) -> Callable[[Any, Any], dict[str, object]]:
    """`get_size` is called and shown as `size`."""

    def fields(kind: Any, value: Any) -> dict[str, object]:
        found = {name: getattr(kind, name).__get__(value) for name in names if hasattr(kind, name)}
        return {name.removeprefix("get_"): _value_of(item) for name, item in found.items()}

    return fields


def keys_down(names: Iterable[str]) -> str:
    return f"<keys down: {', '.join(names) or 'none'}>"


def _value_of(item: Any) -> object:
    try:
        return item() if callable(item) else item
    except NotRecorded as error:  # the other fields still show
        return error.with_traceback(None)


def fit(size: tuple[int, int], width: int, height: int) -> tuple[int, int]:
    scale = min(min(width, _MOST_PIXELS) / size[0], min(height, _MOST_PIXELS) / size[1], 1)
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def image_pixels(kind: Any, image: Any, width: int, height: int) -> Pixels | None:
    """Of one of Pillow's images."""
    if 0 in image.size:
        return None
    small = kind.convert(image, "RGBA").resize(fit(image.size, width, height))
    return small.width, small.height, small.tobytes()


def _array_pixels(kind: Any, array: Any, width: int, height: int) -> Pixels | None:
    if array.ndim != 3 or array.shape[2] not in (3, 4) or array.dtype != "uint8" or not array.size:
        return None
    numpy = sys.modules["numpy"]
    width, height = fit((array.shape[1], array.shape[0]), width, height)
    rows = numpy.arange(height) * array.shape[0] // height
    columns = numpy.arange(width) * array.shape[1] // width
    pixels = numpy.full((height, width, 4), 255, "uint8")
    pixels[..., : array.shape[2]] = numpy.asarray(array)[rows[:, None], columns]
    return width, height, pixels.tobytes()


views = {  # each engine adds its own
    "numpy.ndarray": View(fields_named("shape", "dtype", "size", "nbytes"), _array_pixels, rows=True),
    "PIL.Image": View(fields_named("size", "mode"), image_pixels),
}
