"""Appends to a recording. The file is whole after every call, so a kill costs only what was not yet given."""

import zlib
from collections.abc import Callable

from ..protocol.errors import LocalError
from . import chunks, values
from .chunks import Kind
from .header import Header

_ROOM_FOR_LAST_NOTES = 4096
_LEVEL = 4  # zlib's default saves 8%, and takes nearly three times as long over a flood of clock readings


class Full(LocalError):
    """The recording has reached its limit. A few more notes still fit."""


class Writer:
    def __init__(self, write: Callable[[bytes], object], secret: bytes, header: Header) -> None:
        self.limit = chunks.MOST_FILE_BYTES
        self.size = 0
        self._write, self._secret = write, secret
        self._seal = b""
        self._chunks = 0
        self._deflate = zlib.compressobj(_LEVEL)
        self._put(chunks.START.pack(chunks.MAGIC, chunks.VERSION))
        self._add(Kind.HEADER, values.pack(header._asdict()))

    def add_entries(self, data: bytes, ticks: int) -> None:
        """Raises Full."""
        for start in range(0, len(data), chunks.MOST_PIECE_BYTES):
            piece = self._deflate.compress(data[start : start + chunks.MOST_PIECE_BYTES])
            piece += self._deflate.flush(zlib.Z_SYNC_FLUSH)
            self._add(Kind.ENTRIES, chunks.TICKS.pack(ticks) + piece)

    def add_blob(self, digest: bytes, data: bytes) -> None:
        """Raises Full."""
        if len(data) > chunks.MOST_BLOB_BYTES:
            raise Full(f"the game has read more than {chunks.MOST_BLOB_BYTES >> 20} MB in one piece")
        self._add(Kind.BLOB, digest + zlib.compress(data, 1))

    def add_note(self, name: str, value: object, *, is_last: bool = False) -> None:
        """Raises Full, unless it `is_last`."""
        body = values.pack([name, value])
        if len(body) > chunks.MOST_NOTE_BYTES:
            raise Full(f"the note `{name}` is too long")
        self._add(Kind.NOTE, body, is_last)

    def _add(self, kind: Kind, body: bytes, is_last: bool = False) -> None:
        if not is_last:
            if self.size + chunks.HEAD.size + len(body) > self.limit - _ROOM_FOR_LAST_NOTES:
                raise Full(f"it has reached its limit of {self.limit >> 20} MB")
            if self._chunks >= chunks.MOST_CHUNKS - 1:
                raise Full(f"it has reached its limit of {chunks.MOST_CHUNKS:,} chunks")
        self._chunks += 1
        self._seal = seal = chunks.next_seal(self._secret, self._seal, kind, body)
        self._put(chunks.HEAD.pack(chunks.checksum(kind, seal, body), kind, len(body), seal) + body)

    def _put(self, data: bytes) -> None:
        self._write(data)
        self.size += len(data)
