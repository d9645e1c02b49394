"""A window's pixels, for showing the past there while the game stands still."""

from typing import Any


class Screenshot:
    """Four bytes for each pixel, and nothing between the rows. Alpha is ignored."""

    def __init__(
        self, width: int, height: int, pixels: bytes, *, is_bgr: bool = False, is_bottom_up: bool = False
    ) -> None:
        if min(width, height) < 1 or len(pixels) != 4 * width * height:
            raise ValueError(f"{len(pixels)} bytes are no picture of {width} by {height} pixels")
        self.width, self.height = width, height
        self._pixels, self._is_bgr, self._is_bottom_up = pixels, is_bgr, is_bottom_up

    def rgba(self) -> bytes:
        """Opaque, with the top row first."""
        return self._arranged(self._is_bgr)

    def bgra(self) -> bytes:
        return self._arranged(not self._is_bgr)

    def _arranged(self, swaps_colors: bool) -> bytes:
        pixels, stride = bytearray(self._pixels), 4 * self.width
        if self._is_bottom_up:
            pixels = bytearray().join(pixels[at : at + stride] for at in range(0, len(pixels), stride)[::-1])
        if swaps_colors:
            pixels[0::4], pixels[2::4] = pixels[2::4], pixels[0::4]
        pixels[3::4] = b"\xff" * (self.width * self.height)
        return bytes(pixels)


class Canvas:
    """What a window shows, apart from what the game has drawn since. This one is on no screen."""

    def size(self) -> tuple[int, int]:
        return 0, 0

    def read(self) -> Screenshot | None:
        """None if it cannot be read now."""
        return None

    def write(self, picture: Screenshot) -> None:
        """At once, from the top left corner."""


class DesktopCanvas(Canvas):
    """It goes straight to the desktop, so the engine's surfaces and its OpenGL are never touched."""

    def __init__(self, handle: int, *, is_x11: bool) -> None:
        """`handle` is X11's number for the window, or else Windows' HWND."""
        from ..runtime.cpython.desktop import Win32Window, X11Window

        self._window: Any = X11Window(handle) if is_x11 else Win32Window(handle)

    def size(self) -> tuple[int, int]:
        width, height = self._window.size()
        return width, height

    def read(self) -> Screenshot | None:
        size = self.size()
        pixels = self._window.read(*size) if all(size) else None
        return Screenshot(*size, pixels, is_bgr=True) if pixels else None

    def write(self, picture: Screenshot) -> None:
        self._window.write(picture.width, picture.height, picture.bgra())


def opengl_screenshot(library: str, finder: str, width: int, height: int) -> Screenshot:
    """Of the current context, before its swap. `finder` is such as `SDL_GL_GetProcAddress`."""
    from ..runtime.cpython.opengl import read_back_buffer

    return Screenshot(width, height, read_back_buffer(library, finder, width, height), is_bottom_up=True)
