"""The frame of the file: a signature, and chunks that each stand or fall by their own checksum."""

import struct
import zlib
from _blake2 import blake2b  # `hashlib` would load a second OpenSSL into the game
from enum import IntEnum

MAGIC = b"\x89HITSTOP\r\n\x1a\n"
VERSION = 1
START = struct.Struct(f">{len(MAGIC)}sH")
HEAD = struct.Struct(">IBI8s")  # the CRC-32 of all that follows it; kind; length of the body; seal
TICKS = struct.Struct(">I")
DIGEST_BYTES = 16

MOST_FILE_BYTES = 1 << 30
MOST_CHUNKS = 1 << 20
MOST_BLOB_BYTES = 64 << 20
MOST_BODY_BYTES = MOST_BLOB_BYTES + (1 << 20)
MOST_PIECE_BYTES = 1 << 20  # of entries in one chunk, before compression
MOST_NOTE_BYTES = 1 << 20


class Kind(IntEnum):
    HEADER = 1
    ENTRIES = 2  # how many ticks have ended by now, and the next piece of one deflate stream
    BLOB = 3  # its digest, and its compressed bytes
    NOTE = 4  # a name and a value, which are of use without the entries


def digest_of(data: bytes) -> bytes:
    return blake2b(data, digest_size=DIGEST_BYTES).digest()


def next_seal(secret: bytes, last_seal: bytes, kind: int, body: bytes) -> bytes:
    """Each seal covers the one before, so no chunk can be added, changed or moved without the secret."""
    seal = blake2b(last_seal + bytes([kind]), digest_size=8, key=secret)
    seal.update(body)
    return seal.digest()


def checksum(kind: int, seal: bytes, body: bytes) -> int:
    return zlib.crc32(body, zlib.crc32(HEAD.pack(0, kind, len(body), seal)[4:]))
