"""The font that libtcod finds on the system for a window with no tileset. A replay may not look for one."""

import sys
import zlib
from typing import Any

from ...kit import CffiLibrary, Nature, Source, gate, real_call
from ..frames import Call

NAME = "a window of tcod's with the system's font"


class Font:
    def __init__(self, library: CffiLibrary) -> None:
        self._c, self._ffi = library.plain, library.ffi
        ways: Any = {"when": self._is_needed, "save": self._save, "load": self._load, "spare": real_call}
        for name in ("TCOD_context_new", "TCOD_console_init_root_"):
            gate.declare(library.functions, name, Source(NAME, Nature.STREAM, **ways))

    def _is_needed(self, first: Any, /, *args: object) -> bool:
        return not (getattr(first, "tileset", None) or self._c.TCOD_get_default_tileset())

    def _save(self, result: int, /, *args: object) -> object:
        """The usual characters, which are enough for the past's picture."""
        if not (tileset := self._c.TCOD_get_default_tileset()):
            return None
        tile, tiles = self._ffi.new("struct TCOD_ColorRGBA[]", tileset.tile_length), {}
        for character in {*range(32, 256), *sys.modules["tcod.tileset"].CHARMAP_CP437}:
            if self._c.TCOD_tileset_get_tile_(tileset, character, tile) >= 0:
                tiles[character] = self._ffi.buffer(tile)[:]
        return [tileset.tile_width, tileset.tile_height, list(tiles), zlib.compress(b"".join(tiles.values()))]

    def _load(self, data: Any, open_window: Call, /, *args: object) -> Any:
        if data:
            width, height, characters, packed = data
            tileset = self._c.TCOD_tileset_new(width, height)
            pixels = self._ffi.from_buffer("struct TCOD_ColorRGBA[]", zlib.decompress(packed))
            for at, character in enumerate(characters):
                self._c.TCOD_tileset_set_tile_(tileset, character, pixels + at * width * height)
            self._c.TCOD_set_default_tileset(tileset)
        return open_window(*args)
