"""Pictures on their way to and from the host, and their scaling."""

import zlib
from array import array
from functools import lru_cache
from math import ceil, sqrt
from operator import itemgetter

from ....protocol.errors import LocalError
from ....protocol.messages.pictures import BAND_BYTES, MOST_PIXELS, Band, RequestPicture, SendPicture
from ...engines.canvas import Screenshot
from ...runtime.limits import explain


class Outgoing:
    def __init__(self, picture: Screenshot | None, *, is_unfinished: bool = False) -> None:
        self._is_unfinished, self._digest, self._step = is_unfinished, 0, 1
        if picture:
            self._step = step = ceil(sqrt(picture.width * picture.height / MOST_PIXELS))
            if step > 1:
                explain("a picture of over four million pixels is shown with fewer")
            self._size = max(picture.width // step, 1), max(picture.height // step, 1)
            self._rgba = scaled(picture.rgba(), (picture.width, picture.height), self._size)
            self._digest = zlib.crc32(self._rgba, self._size[0]) or 1

    def reply_to(self, request: RequestPicture) -> SendPicture:
        band = None
        if self._digest not in (0, request.known):
            stride = 4 * self._size[0]
            start, length = request.top * stride, max(BAND_BYTES // stride, 1) * stride
            band = Band(*self._size, request.top, zlib.compress(self._rgba[start : start + length], 1))
        return SendPicture(self._digest, band, self._is_unfinished, self._step)


class Incoming:
    def __init__(self) -> None:
        self.whole: Screenshot | None = None  # the last one that has come whole
        self._rgba = bytearray()

    def take(self, band: Band) -> None:
        if not band.top:
            self._rgba.clear()
        if len(self._rgba) != 4 * band.width * band.top:
            raise LocalError("a part of the picture is missing")
        self._rgba += band.unpacked()
        if len(self._rgba) == 4 * band.width * band.height:
            self.whole = Screenshot(band.width, band.height, bytes(self._rgba))
            self._rgba.clear()


def scaled(pixels: bytes, size: tuple[int, int], to: tuple[int, int]) -> bytes:
    """Each pixel is the nearest of the original."""
    if size == to:
        return pixels
    words, (width, height) = memoryview(pixels).cast("I"), size
    columns = [x * width // to[0] for x in range(to[0])]
    pick = itemgetter(*columns, 0)  # one more, since for a single column it would give no tuple

    @lru_cache(maxsize=1)
    def row(y: int) -> bytes:
        return array("I", pick(words[y * width : (y + 1) * width].tolist())[:-1]).tobytes()

    return b"".join([row(y * height // to[1]) for y in range(to[1])])
