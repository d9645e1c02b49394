"""The game's picture at a stop, and the past's picture in the live game's window."""

import zlib
from contextlib import suppress

from ..errors import LocalError
from .base import Message, Reply, Request, message, record

MOST_PIXELS = 2560 * 1600  # a larger picture is thinned out
BAND_BYTES = 512 * 1024


@record
class Band:
    """Some rows of a picture, which travels in pieces so that no command has to wait behind it."""

    width: int
    height: int  # of the whole
    top: int
    packed: bytes  # RGBA with the top row first, compressed by zlib

    def unpacked(self) -> bytes:
        """Raises LocalError."""
        stride = 4 * self.width
        if self.width > 0 and 0 <= self.top < self.height and self.width * self.height <= MOST_PIXELS:
            with suppress(zlib.error):
                rows = zlib.decompressobj().decompress(self.packed, stride * (self.height - self.top))
                if rows and len(rows) % stride == 0:
                    return rows
        raise LocalError("the picture is damaged")


@message(-670)
class BeSeen(Message):
    """To a replay at its hold: the user will look at this one, so it keeps each picture that it shows."""

    stop: int = 0


@message(-671)
class RequestPicture(Request):
    stop: int
    top: int = 0
    known: int = 0  # the digest of one that the host has


@message(-672)
class SendPicture(Reply):
    digest: int = 0  # 0 if there is no picture
    band: Band | None = None  # None also if it is the known one
    is_unfinished: bool = False  # it is not what was last shown, but what has been drawn so far
    thinning: int = 1  # each of its pixels stands for this many of the window's, each way


@message(-673)
class ShowPast(Request):
    """To a live game at a stop. The bands come first, and then the label, which makes the picture show."""

    stop: int
    band: Band | None = None
    label: str = ""  # with no band either, the window gets its own picture back
    is_blank: bool = False
