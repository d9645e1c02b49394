"""An `Image` as a picture."""

import sys
from dataclasses import replace
from typing import Any

from ..kit import Pixels, fit, has_memory, struct_view

# By pixel format, the byte of a pixel that has its red, its green, its blue and any alpha.
_CHANNELS = {1: (0, 0, 0), 2: (0, 0, 0, 1), 4: (0, 1, 2), 7: (0, 1, 2, 3)}


def _pixels(kind: Any, image: Any, width: int, height: int) -> Pixels | None:
    if not (channels := _CHANNELS.get(image.format)):
        return None
    depth, across, down = max(channels) + 1, image.width, image.height
    if min(across, down) < 1 or not has_memory(image.data, depth * across * down):
        return None
    data = sys.modules["raylib"].ffi.buffer(image.data, depth * across * down)[:]
    width, height = fit((across, down), width, height)
    columns = [x * across // width for x in range(width)]
    starts = [(y * down // height * across + x) * depth for y in range(height) for x in columns]
    rgba = bytearray(b"\xff" * 4 * len(starts))
    for to, source in enumerate(channels):
        rgba[to::4] = bytes(data[start + source] for start in starts)
    return width, height, bytes(rgba)


image_view = replace(struct_view, picture=_pixels)
