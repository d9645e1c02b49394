"""The overlays are plain RGBA pictures, so that an engine needs only to draw a picture."""

from dataclasses import dataclass

BACKGROUND = bytes((16, 16, 24, 255))


@dataclass(eq=False, repr=False)
class OverlayPatch:
    """In window pixels from the top left. The top row comes first, and every pixel is opaque."""

    x: int
    y: int
    width: int
    height: int
    rgba: bytes
    has_holes: bool = False  # black pixels with no alpha; only for an engine that follows its drawing


def pixel(rgb: int) -> bytes:
    return rgb.to_bytes(3) + b"\xff"
