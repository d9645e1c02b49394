"""Reads a recording as far as it is whole. Nothing in the file is run, and every size is bounded."""

import os
import stat
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import count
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
        self.size_of_entries = 0  # all that grows with the time played, as opposed to source and files
        self.wait_for_more: Callable[[], bool] = lambda: False  # asked before the entries end
        self.is_played_out = False  # they have ended
        self.is_outdated = False  # `read_on` has found what a replay had to know earlier
        self._listeners: dict[str, list[Callable[[Any], object]]] = {}  # by the name of a note
        self._settled: set[str] = set()  # names of notes
        self._end = chunks.START.size  # of the last whole chunk
        self._file, self._lock = file, Lock()
        self._chunks: list[_Chunk] = []
        self._blobs: dict[bytes, _Chunk] = {}
        self._check_start()
        self._scan()
        if not self._chunks:
            raise LocalError(f"{name} {self.damage or 'is cut short'}, and has no whole header")

    @property
    def descriptor(self) -> int:
        return self._file.fileno()

    def read_on(self) -> bool:
        """Learns of what a live game has appended. False if there is nothing."""
        with self._lock:
            before, self.size = self.size, min(self._file.seek(0, os.SEEK_END), chunks.MOST_FILE_BYTES)
        if self.size != before:
            self._scan()
        return self.size != before

    def each_note(self, name: str, listener: Callable[[Any], object]) -> None:
        """It gets those that are there, and then each that `read_on` finds."""
        self._listeners.setdefault(name, []).append(listener)
        for note in self.notes.get(name, ()):
            listener(note)

    def all_notes(self, name: str) -> list[Any]:
        """For one who asks only once, so that a later note of that name outdates this."""
        self._settled.add(name)
        return self.notes.get(name, [])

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
        for index in count():
            while index == len(self._chunks):
                if not self.wait_for_more():
                    self.is_played_out = True
                    return
            if (chunk := self._chunks[index]).kind == Kind.ENTRIES:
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
        self.damage = ""
        while (position := self._end) < self.size and not self.damage:
            try:
                chunk = self._take_chunk(position)
            except EOFError:
                self.damage = f"is cut short at byte {position:,}"
            except values.UNREADABLE as error:
                self.damage = f"is damaged at byte {position:,} ({error})"
            else:
                self._chunks.append(chunk)
                self._end = chunk.start + chunk.length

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
            self.size_of_entries += chunks.HEAD.size + length
        elif kind == Kind.BLOB:
            self._blobs[body[: chunks.DIGEST_BYTES]] = chunk
        elif kind == Kind.NOTE:
            name, value = values.unpack(body)
            self.notes[name].append(value)
            self.is_outdated |= name in self._settled
            for listener in self._listeners.get(name, ()):
                listener(value)
        return chunk
