"""Pyxel's images, each a byte for a pixel, and how to show its other native classes."""

import re
from array import array
from threading import get_ident
from typing import Any

from ..kit import EngineServices, Pixels, Screenshot, View, fit

Marks = list[list[Any]]  # each is a place in the screen's bytes, and what stands there

_FIELDS = {
    "Image": "width height",
    "Tilemap": "width height imgsrc",
    "Sound": "notes tones volumes effects speed",
    "Music": "seqs",
    "Channel": "gain detune",
    "Tone": "mode sample_bits wavetable gain",
}
_CHANGED = re.compile(rb"[^\0]+")
OTHER_THREAD = "Pyxel lets only the thread that draws read its state"


def _memory(image: Any) -> memoryview:
    """Never to be kept: a resize or a load frees it."""
    return memoryview(image.data_ptr()).cast("B")


def differences(one: bytes, other: bytes) -> bytes:
    """A byte for each pixel, which is 0 where the two agree."""
    return (int.from_bytes(one) ^ int.from_bytes(other)).to_bytes(len(one))


def _scaled_rows(image: Any, width: int, height: int) -> list[bytes]:
    across, down, pixels = image.width, image.height, _memory(image).tobytes()
    columns = [x * across // width for x in range(width)]
    starts = [y * down // height * across for y in range(height)]
    rows = {at: bytes(map(pixels[at : at + across].__getitem__, columns)) for at in set(starts)}
    return [rows[at] for at in starts]


class Pictures:
    def __init__(self, native: Any, services: EngineServices) -> None:
        self._native, self._services = native, services
        self._draw_text = native.Image.text  # before any patch

    def screen(self) -> bytes:
        return _memory(self._native.screen).tobytes()

    def put_screen(self, pixels: bytes) -> None:
        _memory(self._native.screen)[:] = pixels

    def is_screen(self, image: Any) -> bool:
        """Pyxel makes a new object each time, so only a write can tell."""
        screen, other = _memory(self._native.screen), _memory(image)
        if not (screen and other):
            return False
        before = other[0]
        screen[0] ^= 1
        is_same = other[0] != before
        screen[0] ^= 1
        return is_same

    def size(self) -> tuple[int, int]:
        return self._native.width, self._native.height

    def text_alone(self, x: float, y: float, text: str, font: Any) -> bytes:
        """As on an empty screen."""
        image = self._native.Image(*self.size())
        self._draw_text(image, x, y, text, 1, font)
        return _memory(image).tobytes()

    def band(self, part: int, parts: int) -> bytes:
        width, height = self._native.width, self._native.height
        first, last = (height * each // parts * width for each in (part, part + 1))
        rows = _memory(self._native.screen)[first:last]
        return rows.tobytes() + array("I", self._native.colors).tobytes()

    def screenshot(self, scale: float) -> Screenshot | None:
        """As the window shows it, so that a place in the past is the same place in the live game."""
        screen, (width, height) = self._native.screen, self._services.size
        if not (screen.width and width and height):
            return None
        size = min(int(screen.width * scale), width), min(int(screen.height * scale), height)
        rows = [row.center(width, b"\0") for row in _scaled_rows(screen, *size)]
        top = bytes((height - size[1]) // 2 * width)
        return Screenshot(width, height, self._rgba((top + b"".join(rows)).ljust(width * height, b"\0")))

    def _rgba(self, indices: bytes) -> bytes:
        colors, pixels = list(self._native.colors)[:256] or [0], bytearray(b"\xff" * (4 * len(indices)))
        colors += colors[-1:] * (256 - len(colors))
        for channel, shift in enumerate((16, 8, 0)):
            pixels[channel::4] = indices.translate(bytes(color >> shift & 0xFF for color in colors))
        return bytes(pixels)

    # After `draw`, Pyxel puts its cursor and its performance monitor on the game's screen, where they stay.

    def marks_since(self, before: bytes) -> Marks:
        now, width, marks = self.screen(), self._native.width, []
        if now == before or len(now) != len(before):
            return []
        for start in range(0, len(now), width):
            if (row := now[start : start + width]) != (old := before[start : start + width]):
                changes = differences(row, old)
                marks += [[start + it.start(), row[slice(*it.span())]] for it in _CHANGED.finditer(changes)]
        return marks

    def mark(self, marks: Marks) -> None:
        memory = _memory(self._native.screen)
        for place, pixels in marks:
            if place + len(pixels) <= len(memory):
                memory[place : place + len(pixels)] = pixels

    # For the inspector. Its functions may also meet another library's class of the same name.

    def views(self) -> dict[str, View]:
        return {
            f"builtins.{name}": View(self._fields, self._picture, summary=self._summary) for name in _FIELDS
        }

    def _is_readable(self, kind: type) -> bool:
        return kind is getattr(self._native, kind.__name__) and get_ident() == self._services.thread

    def _fields(self, kind: type, value: Any) -> dict[str, object]:
        if kind is not getattr(self._native, kind.__name__):
            return {}
        if not self._is_readable(kind):
            raise RuntimeError(OTHER_THREAD)
        return {name: _plain(getattr(value, name)) for name in _FIELDS[kind.__name__].split()}

    def _summary(self, kind: type, value: Any) -> str:
        if not self._is_readable(kind):
            return ""
        if hasattr(kind, "width"):
            return f"<{kind.__name__} {value.width}x{value.height}>"
        fields = ", ".join(f"{name}={it}" for name, it in self._fields(kind, value).items())
        return f"<{kind.__name__} {fields}>"

    def _picture(self, kind: type, image: Any, width: int, height: int) -> Pixels | None:
        if kind is not self._native.Image or not self._is_readable(kind) or not image.width * image.height:
            return None
        width, height = fit((image.width, image.height), width, height)
        return width, height, self._rgba(b"".join(_scaled_rows(image, width, height)))


def _plain(value: Any) -> object:
    """Pyxel has a class of its own for each list."""
    return [_plain(each) for each in value] if hasattr(value, "__len__") else value
