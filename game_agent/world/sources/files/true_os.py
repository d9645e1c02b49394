"""The disk, for a replay's own work on its copies. A game may put functions of its own in `os` and `open`."""

import stat
from collections.abc import Callable
from io import BufferedWriter, FileIO
from os import chdir, listdir, lstat, mkdir, remove, replace, rmdir, stat_result
from os import open as open_descriptor
from os.path import dirname

from .disk import real_stat

__all__ = ["chdir", "listdir", "open_descriptor", "remove", "replace", "rmdir"]

_PIECE_BYTES = 1 << 16


def _mode(path: str, read: Callable[[str], stat_result] = real_stat) -> int:
    try:
        return read(path).st_mode
    except (OSError, ValueError):
        return 0


def exists(path: str) -> bool:
    return bool(_mode(path))


def lexists(path: str) -> bool:
    return bool(_mode(path, lstat))


def isdir(path: str) -> bool:
    return stat.S_ISDIR(_mode(path))


def isfile(path: str) -> bool:
    return stat.S_ISREG(_mode(path))


def islink(path: str) -> bool:
    return stat.S_ISLNK(_mode(path, lstat))


def getsize(path: str) -> int:
    return real_stat(path).st_size


def makedirs(path: str) -> None:
    if not exists(parent := dirname(path)) and parent != path:
        makedirs(parent)
    try:
        mkdir(path)
    except FileExistsError:
        if not isdir(path):
            raise


def create(path: str) -> BufferedWriter:
    return BufferedWriter(FileIO(path, "w"))


def copyfile(source: str, target: str) -> None:
    with FileIO(source) as original, create(target) as copy:
        while piece := original.read(_PIECE_BYTES):  # `shutil` would load three compressors into the game
            copy.write(piece)
