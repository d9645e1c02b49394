"""Reads a recording as far as it is whole. Nothing in the file is run, and every size is bounded."""

import os
import stat
import zlib
from collections import defaultdict
from collections.abc import Iterator
from threading import Lock
from typing import IO, Any, NamedTuple

from ..protocol.errors import LocalError
from . import chunks, values
from .chunks import Kind
from .entries import Entry, labelled
from .header import header_from


class _Chunk(NamedTuple):
    kind: int
    seal: bytes
    start: int  # of its body
    length: int


def open_recording(path: str | os.PathLike[str]) -> "Recording":
    """Raises LocalError."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):  # opening a pipe would wait for good
            raise LocalError(f"{path} is not a file")
        file = open(path, "rb")  # noqa: SIM115  (the recording owns it)
        try:
            return Recording(file, str(path))
        except BaseException:
            file.close()
            raise
    except OSError as error:
        raise LocalError(f"cannot read {path}: {error.strerror or error}") from error


class Recording:
    def __init__(self, file: IO[bytes], name: str) -> None:
        """Raises LocalError if not even the header is whole."""
        self.name = name
        self.damage = ""  # why the rest of the file cannot be read, if so
        self.ticks = 0
        self.notes: dict[str, list[Any]] = defaultdict(list)
        self.size = file.seek(0, os.SEEK_END)
        self._file, self._lock = file, Lock()
        self._chunks: list[_Chunk] = []
        self._blobs: dict[bytes, _Chunk] = {}
        self._check_start()
        self._scan()
        if not self._chunks:
            raise LocalError(f"{name} {self.damage or 'is cut short'}, and has no whole header")

    @property
    def size_of_entries(self) -> int:
        """All that grows with the time played, as opposed to source and files."""
        return sum(chunks.HEAD.size + each.length for each in self._chunks if each.kind == Kind.ENTRIES)

    def close(self) -> None:
        self._file.close()

    def is_sealed_with(self, secret: bytes) -> bool:
        seal = b""
        for chunk in self._chunks:
            seal = chunks.next_seal(secret, seal, chunk.kind, self._read(chunk.start, chunk.length))
            if seal != chunk.seal:
                return False
        return True

    def sealed_with(self, secret: bytes) -> Iterator[bytes]:
        """The bytes of a file with the same whole chunks, and other seals."""
        yield self._read(0, chunks.START.size)
        seal = b""
        for chunk in self._chunks:
            body = self._read(chunk.start, chunk.length)
            seal = chunks.next_seal(secret, seal, chunk.kind, body)
            yield (
                chunks.HEAD.pack(chunks.checksum(chunk.kind, seal, body), chunk.kind, len(body), seal) + body
            )

    def blob(self, digest: bytes) -> bytes:
        """Raises LocalError."""
        if chunk := self._blobs.get(digest):
            body = self._read(chunk.start, chunk.length)[chunks.DIGEST_BYTES :]
            try:
                data = zlib.decompressobj().decompress(body, chunks.MOST_BLOB_BYTES)
            except zlib.error:
                data = b""
            if chunks.digest_of(data) == digest:
                return data
        raise LocalError(f"{self.name} is damaged: a file that it should hold is not in it")

    def entries(self) -> Iterator[Entry]:
        """They end early if one cannot be read, and `damage` then says so."""
        try:
            yield from labelled(self._stored_entries())
        except (*values.UNREADABLE, zlib.error) as error:
            self.damage = f"has an entry that cannot be read ({error})"

    def _stored_entries(self) -> Iterator[Any]:
        inflate, unpacker = zlib.decompressobj(), values.new_unpacker()
        for chunk in self._chunks:
            if chunk.kind == Kind.ENTRIES:
                body = self._read(chunk.start, chunk.length)[chunks.TICKS.size :]
                piece = inflate.decompress(body, chunks.MOST_PIECE_BYTES + 1)
                if len(piece) > chunks.MOST_PIECE_BYTES or inflate.eof:
                    raise ValueError("a chunk holds too much")
                unpacker.feed(piece)
                yield from unpacker

    def _read(self, start: int, length: int) -> bytes:
        with self._lock:
            self._file.seek(start)
            return self._file.read(length)

    def _check_start(self) -> None:
        start = self._read(0, chunks.START.size)
        if len(start) < chunks.START.size or not start.startswith(chunks.MAGIC):
            if chunks.MAGIC.startswith(start[: len(chunks.MAGIC)]):
                raise LocalError(f"{self.name} is {'cut short' if start else 'empty'}")
            if start.startswith(chunks.MAGIC[:8]):
                raise LocalError(f"{self.name} has had its line ends changed; copy it as a binary file")
            raise LocalError(f"{self.name} is not a Hitstop recording")
        if (version := chunks.START.unpack(start)[1]) != chunks.VERSION:
            raise LocalError(f"{self.name} has format {version}, and this Hitstop reads {chunks.VERSION}")
        if self.size > chunks.MOST_FILE_BYTES:
            most = chunks.MOST_FILE_BYTES >> 20
            raise LocalError(f"{self.name} has {self.size >> 20:,} MB, and a recording has at most {most:,}")

    def _scan(self) -> None:
        position = chunks.START.size
        while position < self.size and not self.damage:
            try:
                chunk = self._take_chunk(position)
            except EOFError:
                self.damage = f"is cut short at byte {position:,}"
            except values.UNREADABLE as error:
                self.damage = f"is damaged at byte {position:,} ({error})"
            else:
                self._chunks.append(chunk)
                position = chunk.start + chunk.length

    def _take_chunk(self, position: int) -> _Chunk:
        if len(head := self._read(position, chunks.HEAD.size)) < chunks.HEAD.size:
            raise EOFError
        checksum, kind, length, seal = chunks.HEAD.unpack(head)
        chunk = _Chunk(kind, seal, position + len(head), length)
        if length > chunks.MOST_BODY_BYTES or len(self._chunks) >= chunks.MOST_CHUNKS:
            raise ValueError("a chunk is past the limit")
        if len(body := self._read(chunk.start, length)) < length:
            raise EOFError
        if checksum != chunks.checksum(kind, seal, body):
            raise ValueError("a checksum is wrong")
        if (kind == Kind.HEADER) == bool(self._chunks):
            raise ValueError("the header is out of place")
        if kind in (Kind.HEADER, Kind.NOTE) and length > chunks.MOST_NOTE_BYTES:
            raise ValueError("a chunk is past the limit")
        if kind == Kind.HEADER:
            self.header = header_from(values.unpack(body))
        elif kind == Kind.ENTRIES:
            self.ticks = int.from_bytes(body[: chunks.TICKS.size])
        elif kind == Kind.BLOB:
            self._blobs[body[: chunks.DIGEST_BYTES]] = chunk
        elif kind == Kind.NOTE:
            name, value = values.unpack(body)
            self.notes[name].append(value)
        return chunk
