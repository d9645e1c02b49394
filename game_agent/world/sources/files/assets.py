"""Files that a recording refers to by size and checksum. Those are taken later, off the game's thread."""

import os
import zlib
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from io import FileIO

from .....recording.chunks import MOST_BLOB_BYTES
from ...tape import Tape
from ..secrets import Secrets
from .disk import ASSETS_NOTE, real_stat

_PIECE_BYTES = 4 << 20
_MOST_IN_A_NOTE = 200
_MEDIA = (
    " png jpg jpeg gif bmp tga tif tiff webp svg pcx xpm ico dds ktx rgb rgba hdr exr qoi"
    " wav ogg oga opus mp3 flac aiff m4a mid midi mod xm it s3m sf2 mp4 avi ogv webm mpg"
    " ttf otf ttc pfb woff egg bam pz obj gltf glb fbx mf pak "
)
_MADE_BY_GAMES = ("save", "thumb", "screenshot", "cache")  # words in the path of a picture


def is_media(path: str) -> bool:
    return f" {os.path.splitext(path)[1][1:].lower()} " in _MEDIA


def may_be_made(path: str) -> bool:
    """By a game, rather than come with it."""
    return any(word in path.lower() for word in _MADE_BY_GAMES)


def checksums(path: str) -> Iterator[int]:
    """So far, after each piece. The last is the whole file's."""
    checksum = 0
    yield checksum
    with FileIO(path) as file:
        while piece := file.read(_PIECE_BYTES):
            yield (checksum := zlib.crc32(piece, checksum))


class Assets:
    def __init__(self, tape: Tape, secrets: Secrets) -> None:
        self._tape, self._secrets = tape, secrets
        self._versions: dict[str, tuple[int, int]] = {}
        self._folders: set[str] = set()  # all that have one somewhere below them
        self._waiting: deque[tuple[str, tuple[int, int]]] = deque()
        self._summed: list[list[object]] = []
        self._steps = self._sum_all()

    def refer(self, path: str, status: os.stat_result) -> tuple[int, int]:
        version = status.st_size, status.st_mtime_ns
        if self._versions.get(path) != version:
            self._versions[path] = version
            self._waiting.append((path, version))
            while (path := os.path.dirname(path)) not in self._folders:
                self._folders.add(path)
        return version

    def rescue(self, path: str) -> None:
        """The game is about to change what it has loaded, so that was no asset, and has to be embedded."""
        inside = os.path.join(path, "")
        below = [it for it in list(self._versions) if it.startswith(inside)] if path in self._folders else []
        for each in (path, *below):
            version = self._versions.pop(each, None)
            if version and version[0] <= MOST_BLOB_BYTES and _version_of(each) == version:
                with FileIO(each) as file:
                    digest = self._tape.keep(self._secrets.hide(file.readall()))
                self._tape.note(ASSETS_NOTE, [[each, *version, digest]])

    def work(self) -> bool:
        """One short step. False if nothing was waiting."""
        return next(self._steps)

    def flush(self) -> None:
        while self._summed:
            self._tape.note(ASSETS_NOTE, self._summed[:_MOST_IN_A_NOTE])
            del self._summed[:_MOST_IN_A_NOTE]

    def _sum_all(self) -> Iterator[bool]:
        while True:
            while self._waiting:
                path, version = self._waiting.popleft()
                with suppress(OSError):
                    for checksum in checksums(path):  # noqa: B007
                        yield True
                    if _version_of(path) == version:
                        self._summed.append([path, *version, checksum])
            yield False


def _version_of(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = real_stat(path)
        return status.st_size, status.st_mtime_ns
    return None
