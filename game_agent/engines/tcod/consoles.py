"""A `Console` in the inspector: its size, and its picture in the tiles of the game's window."""

import sys
from functools import partial
from operator import is_
from typing import Any
from zlib import crc32

from ..kit import Pixels, View, all_objects, fit, has_memory

_SPACE = 32


def _tiles_of(console: Any) -> Any:
    """None once libtcod has given its memory back."""
    tiles = vars(console)["_tiles"]
    start = sys.modules["tcod"].ffi.cast("char *", tiles.__array_interface__["data"][0])
    return tiles if tiles.flags.owndata or has_memory(start, tiles.nbytes) else None


def checksum_of(console: Any) -> int:
    """Only of memory that is the console's own. Any other may have been freed."""
    tiles = vars(console)["_tiles"]
    return crc32(tiles.tobytes()) if tiles.flags.owndata else 0


def _fields(kind: Any, console: Any) -> dict[str, object]:
    height, width = vars(console)["_tiles"].shape
    tiles = _tiles_of(console)
    return {"width": width, "height": height, "checksum": None if tiles is None else crc32(tiles.tobytes())}


def _summary(kind: Any, console: Any) -> str:
    height, width = vars(console)["_tiles"].shape
    return f"<Console {width}x{height}>"


def _tileset(tcod: Any) -> Any:
    ffi, lib = tcod.ffi, tcod.lib
    opened = [vars(it).get("_context_p") for it in all_objects(partial(is_, tcod.context.Context))]
    for context in filter(None, [*opened, lib.TCOD_ctx.engine]):
        if context.type in (lib.TCOD_RENDERER_SDL, lib.TCOD_RENDERER_SDL2):
            return ffi.cast("struct TCOD_RendererSDL2 *", context.contextdata_).atlas.tileset
    return None


def _pixels(kind: Any, console: Any, width: int, height: int) -> Pixels | None:
    tcod, numpy = sys.modules["tcod"], sys.modules["numpy"]
    if (tiles := _tiles_of(console)) is None or not tiles.size:
        return None
    if tileset := _tileset(tcod):
        borrowed = object.__new__(tcod.tileset.Tileset)
        borrowed._tileset_p = tileset
        pixels = borrowed.render(kind(tiles.shape[1], tiles.shape[0], buffer=tiles))
    else:  # with no window, a pixel for each tile
        pixels = numpy.where((tiles["ch"] > _SPACE)[..., None], tiles["fg"], tiles["bg"])
    down, across = pixels.shape[:2]
    width, height = fit((across, down), width, height)
    small = pixels[(numpy.arange(height) * down // height)[:, None], numpy.arange(width) * across // width]
    return width, height, small.tobytes()


console_view = View(_fields, _pixels, summary=_summary)
