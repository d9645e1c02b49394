"""Recordings made in memory, for the reader's tests and its fuzzer."""

import io
import zlib
from contextlib import suppress

from hitstop.protocol.errors import LocalError
from hitstop.recording import chunks, values
from hitstop.recording.header import Header
from hitstop.recording.reader import Recording

HEADER = Header("game.py", ["game.py"], "/game", "/game", "3.11.0", [], "linux", 1, 0.0)
START = chunks.START.pack(chunks.MAGIC, chunks.VERSION)


def chunk(kind, body):
    return chunks.HEAD.pack(chunks.checksum(kind, bytes(8), body), kind, len(body), bytes(8)) + body


def with_header(*parts):
    return START + chunk(chunks.Kind.HEADER, values.pack(HEADER._asdict())) + b"".join(parts)


def as_chunks(data):
    """Each part between `||` is a kind and a body. Entries are deflated, so that they reach the unpacker."""
    deflate, made = zlib.compressobj(), []
    for part in filter(None, data.split(b"||")):
        kind, body = part[0] % 8, part[1:]
        if kind == 0:
            kind, body = (
                chunks.Kind.ENTRIES,
                bytes(4) + deflate.compress(body) + deflate.flush(zlib.Z_SYNC_FLUSH),
            )
        made.append(chunk(kind, body))
    return START + b"".join(made) if data[:1] == b"\1" else with_header(*made)


def read_everything(content):
    """Returns the entries. Only LocalError may be raised on the way."""
    with suppress(LocalError):
        recording = Recording(io.BytesIO(content), "file")
        recording.is_sealed_with(b"secret")
        for digest in recording._blobs:
            with suppress(LocalError):
                recording.blob(digest)
        return list(recording.entries())
    return []
