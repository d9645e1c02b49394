"""What a recorded run and a replay share: how a file is named, and how what was in it is described."""

import os
import sys
from functools import lru_cache
from types import BuiltinFunctionType
from typing import TYPE_CHECKING, Any

from ...source import Call, Source

if TYPE_CHECKING:
    from ..secrets import Secrets

# What was in a file: the digest of a blob; an asset's size and time; the size alone of one that is only
# written; FOLDER; or None where there is nothing to hold, as for a library's own file.
Contents = bytes | tuple[int, int] | int | str | None
FOLDER = "folder"
_UNKNOWN_FOLDER = os.sep + "?"  # that of a descriptor which came through no door
ASSETS_NOTE = "assets"  # lists of [path, size, time, CRC-32 or the digest of a blob]
FILES_NOTE = "files"  # lists of [path, digest], as the run first found them
WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

_FLAGS = {
    "w": os.O_CREAT | os.O_TRUNC,
    "x": os.O_CREAT | os.O_EXCL,
    "a": os.O_CREAT | os.O_APPEND,
}
real_stat, real_fstat, real_getcwd = os.stat, os.fstat, os.getcwd


def plain_text(path: Any) -> str:
    """Of no subclass, so that it can be stored. Raises TypeError."""
    return str.__str__(os.fsdecode(path))


@lru_cache(64)
def flags_of(mode: str) -> int:
    access = os.O_RDWR if "+" in mode else os.O_RDONLY if "r" in mode else os.O_WRONLY
    return access | sum(_FLAGS.get(letter, 0) for letter in mode)


def native_tests() -> list[str]:
    """Those of `os.path` that go past `os.stat`, as they do on Windows."""
    names = ("exists", "lexists", "isdir", "isfile", "islink", "isjunction")
    return [name for name in names if isinstance(getattr(os.path, name, None), BuiltinFunctionType)]


def is_windows_null(path: str) -> bool:
    """It is in every folder. To open any other device there ends the recording."""
    return sys.platform == "win32" and os.path.basename(path).lower() in ("nul", "nul:")


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


class Disk:
    """Its methods take absolute paths, as the game would spell them."""

    current: "Disk"

    def __init__(self, secrets: "Secrets") -> None:
        self.secrets = secrets
        self._descriptors: dict[int, tuple[str, int, int]] = {}  # the path, the device and the inode

    def cwd(self) -> str:
        raise NotImplementedError

    def key(self, path: str, *details: object) -> object:
        return path, *details

    def key_of_listing(self, path: str, *details: object) -> object:
        return self.key(path, *details)

    def source(self, name: str, kind: str, *, when: Call, key: Call, holds: str = "") -> Source:
        """A disk has `save_KIND`, or `load_KIND` and `spare_KIND`, where a plain value will not do."""
        ways: Any = {way: getattr(self, f"{way}_{kind}", None) for way in ("save", "load", "spare")}
        look = getattr(self, f"look_{kind}", ways["spare"])  # which refuses today's disk to the user
        return Source(name, when=when, key=key, holds=holds, look=look, **ways)

    def path_of(self, path: Any, dir_fd: int | None = None) -> str:
        """Empty for a device, and for a descriptor that is no file of the game's. Raises TypeError."""
        if isinstance(path, int):
            return self._path_of_descriptor(path)
        text = "." if path is None else plain_text(path)
        if not os.path.isabs(text):
            folder = self.cwd() if dir_fd is None else self._path_of_descriptor(dir_fd) or _UNKNOWN_FOLDER
            text = os.path.join(folder, text)
        text = os.path.normpath(text)
        is_device = text.startswith("/dev/") and not text.startswith("/dev/shm")
        return "" if is_device or is_windows_null(text) else text

    def path_in(self, path: Any = None, *args: Any, dir_fd: int | None = None, **kwargs: Any) -> str:
        """Of the arguments of a function in `os`."""
        return self.path_of(kwargs.get("fd", path), dir_fd)

    def paths_in(self, src: Any, dst: Any, *args: Any, **kwargs: Any) -> tuple[str, str]:
        target_folder = kwargs.get("dst_dir_fd", kwargs.get("dir_fd"))
        return self.path_of(src, kwargs.get("src_dir_fd")), self.path_of(dst, target_folder)

    def remember(self, descriptor: int, path: str) -> os.stat_result:
        status = real_fstat(descriptor)
        self._descriptors[descriptor] = path, status.st_dev, status.st_ino
        return status

    def may_change(self, source: Source) -> None:
        """That source's function writes, moves or removes files."""

    def before_change(self, path: str) -> None:
        """Before anyone in this process writes, moves or removes it."""

    def _path_of_descriptor(self, descriptor: int) -> str:
        """The number may have been closed, and given to something else."""
        if descriptor not in self._descriptors:
            return ""
        path, *identity = self._descriptors[descriptor]
        try:
            status = real_fstat(descriptor)
        except OSError:
            return ""
        return path if [status.st_dev, status.st_ino] == identity else ""
