"""The few calls of OpenGL's that raylib does not offer, or not without a line in the game's log."""

from contextlib import ExitStack
from typing import Any

from ..kit import CffiLibrary

RGBA, BYTES = 0x1908, 0x1401
_ARGUMENTS = {
    "Enable": "int",
    "Disable": "int",
    "GetIntegerv": "int, int *",
    "BindTexture": "int, int",
    "TexImage2D": "int, int, int, int, int, int, int, int, char *",
    "ReadPixels": "int, int, int, int, int, int, char *",
}
_RENDERER, _SAMPLES = 0x1F01, 0x80A9


class OpenGL:
    """Of the window that is open now."""

    def __init__(self, library: CffiLibrary) -> None:
        self._ffi, find = library.ffi, library.plain.glfwGetProcAddress
        self.calls: dict[str, Any] = {
            name: self._ffi.cast(f"void (*)({arguments})", find(f"gl{name}".encode()))
            for name, arguments in _ARGUMENTS.items()
        }
        name = self._ffi.cast("char *(*)(int)", find(b"glGetString"))(_RENDERER)
        self.renderer = f"{self._ffi.string(name).decode()} with {self.get(_SAMPLES) or 1}x sampling"

    def get(self, state: int) -> int:
        self.calls["GetIntegerv"](state, value := self._ffi.new("int *"))
        return int(value[0])

    def disable(self, restore: ExitStack, *abilities: int) -> None:
        for ability in filter(self.get, abilities):
            self.calls["Disable"](ability)
            restore.callback(self.calls["Enable"], ability)

    def read(self, left: int, bottom: int, width: int, rows: int) -> bytes:
        """RGBA, with the bottom row first."""
        pixels = self._ffi.new("char[]", 4 * width * rows)
        self.calls["ReadPixels"](left, bottom, width, rows, RGBA, BYTES, pixels)
        return bytes(self._ffi.buffer(pixels))

    def read_rows(self, width: int, bottom: int, rows: int) -> bytes:
        """With no alpha, since it is up to the platform whether there is any."""
        pixels = bytearray(self.read(0, bottom, width, rows))
        pixels[3::4] = bytes(width * rows)
        return bytes(pixels)
