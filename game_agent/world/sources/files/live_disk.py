"""Describes each file that the live game opens. An asset is referred to, and anything else is embedded."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from io import FileIO
from typing import Any

from .....recording.chunks import MOST_BLOB_BYTES
from ...tape import Tape
from ..secrets import Secrets
from .assets import Assets, is_media, may_be_made
from .disk import FILES_NOTE, FOLDER, Contents, Disk, flags_of, is_within, real_getcwd, real_stat

_SMALL_BYTES = 64 << 10
_ROOM_FOR_LARGE = 64 << 20  # in all, so that a game with much data does not load slowly
_ROOM_FOR_MEDIA = 8 << 20  # in all, for pictures and sounds that an earlier run may have written
_SETTLED_NS = 2_000_000_000  # a younger file can change and keep its time
_MOST_KNOWN = 20_000
_real_time_ns = getattr(time.time_ns, "__wrapped__", time.time_ns)


class LiveDisk(Disk):
    def __init__(self, secrets: Secrets, tape: Tape, root: str, is_librarys: Callable[[str], bool]) -> None:
        super().__init__(secrets)
        self.assets = Assets(tape, secrets)
        self.changing: list[Callable[[str], object]] = [self.assets.rescue]
        self._tape, self._is_librarys = tape, is_librarys
        self._cwd = real_getcwd()
        self._homes = [root] if self._cwd == os.path.expanduser("~") else [root, self._cwd]
        self._written: set[str] = set()
        self._known: dict[str, tuple[object, Contents]] = {}  # with the version that it describes
        self._first_found: list[list[object]] = []
        self._databases: set[str] = set()
        self._room_for_large, self._room_for_media = _ROOM_FOR_LARGE, _ROOM_FOR_MEDIA

    def cwd(self) -> str:
        with suppress(OSError):  # it has been removed
            self._cwd = real_getcwd()
        return self._cwd

    def before_change(self, path: str) -> None:
        try:
            for listener in self.changing:
                listener(path)
        except Exception as error:
            self._tape.give_up(f"{path} cannot be kept before it changes ({error!r})")
        if len(self._written) >= _MOST_KNOWN:
            self._written.clear()
        self._written.add(path)
        self._databases.discard(path)

    def flush(self) -> None:
        if found := self._first_found[:1000]:
            del self._first_found[: len(found)]
            self._tape.note(FILES_NOTE, found)
            self.flush()

    # What is stored for each kind of call.

    def save_file(
        self, _: None, raw: FileIO, file: Any, mode: str = "r", *args: Any, **kwargs: Any
    ) -> object:
        return self.save_descriptor(raw.fileno(), file, flags_of(mode))

    def save_descriptor(self, number: int, path: Any, flags: int, *args: Any, **kwargs: Any) -> object:
        path = self.path_in(path, **kwargs)
        status = self.remember(number, path)
        if stat.S_ISDIR(status.st_mode) or flags & getattr(os, "O_PATH", 0):
            return number, FOLDER
        if not stat.S_ISREG(status.st_mode):
            raise ValueError(f"{path} is a pipe or a device")
        if flags & (os.O_WRONLY | os.O_TRUNC) or (flags & os.O_RDWR and not status.st_size):
            return number, status.st_size
        return number, self._describe(path, status, lambda: _read_all(number))

    def save_status(self, status: Any, *args: Any, **kwargs: Any) -> object:
        return isinstance(status, os.stat_result), *status.__reduce__()[1]

    save_entry_status = save_status

    def save_names(self, names: list[Any], *args: Any, **kwargs: Any) -> object:
        return list(map(os.fsdecode, names))

    def save_entries(self, _: object, path: Any = None) -> object:
        """From a second look, since the game's own has to stay unread."""
        with os.scandir(path) as entries:
            return [(os.fsdecode(it.name), it.inode(), *_kinds_of(it)) for it in entries]

    def save_chdir(self, *args: Any, **kwargs: Any) -> object:
        return self.cwd()

    def contents_of(self, path: str) -> Contents:
        """For a file that native code has read."""
        try:
            status = real_stat(place := self._place(path))
        except (OSError, ValueError):
            return None
        return (
            self._describe(path, status, lambda: _read_file(place)) if stat.S_ISREG(status.st_mode) else None
        )

    def snapshot(self, path: str, suffixes: tuple[str, ...]) -> dict[str, bytes | None] | None:
        """Of a database that is about to be opened. None if the run has opened it before.

        A replay makes the same changes to its copy, and to close a file would drop the process's locks on it.
        """
        if path in self._databases:
            return None
        files: dict[str, bytes | None] = {}
        for suffix in suffixes:
            place = self._place(name := path + suffix)
            if os.path.isfile(place) and real_stat(place).st_size > MOST_BLOB_BYTES:
                raise ValueError(f"{name} has more than {MOST_BLOB_BYTES >> 20} MB")
            files[suffix] = self._embed(name, _read_file(place)) if os.path.isfile(place) else None
            self.before_change(name)
        self._databases.add(path)
        return files

    def _place(self, path: str) -> str:
        """Where the game really finds it."""
        return path

    def _describe(self, path: str, status: os.stat_result, read: Callable[[], bytes]) -> Contents:
        size, version = (
            status.st_size,
            (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns),
        )
        if (known := self._known.get(path)) and known[0] == version:
            return known[1]
        contents: Contents
        if path not in self._written and self._is_librarys(path):
            contents = None
        elif self._is_asset(path, size):
            contents = self.assets.refer(path, status)
        else:
            contents = self._embed(path, read())
            if not size or _real_time_ns() - _time_of_change(status) < _SETTLED_NS:
                version = None  # type: ignore[assignment]
        if len(self._known) >= _MOST_KNOWN:
            self._known.clear()
        self._known[path] = version, contents
        return contents

    def _embed(self, path: str, data: bytes) -> bytes:
        digest = self._tape.keep(self.secrets.hide_in_file(path, data))
        if path not in self._written and path not in self._known:
            self._first_found.append([path, digest])
        return digest

    def _is_asset(self, path: str, size: int) -> bool:
        if size > MOST_BLOB_BYTES:
            if path in self._written:
                raise ValueError(f"the game changes {path}, which has more than {MOST_BLOB_BYTES >> 20} MB")
            return True
        if path in self._written:
            return False
        if is_media(path):
            home = next((folder for folder in self._homes if is_within(path, folder)), "")
            is_shipped = not may_be_made(path[len(home) :]) if home else path.startswith("/usr/")
            if is_shipped or size > self._room_for_media:
                return True
            self._room_for_media -= size
        elif size > _SMALL_BYTES:
            if size > self._room_for_large and not may_be_made(os.path.basename(path)):
                return True
            self._room_for_large -= size
        return False


def _time_of_change(status: os.stat_result) -> int:
    return status.st_mtime_ns if sys.platform == "win32" else status.st_ctime_ns  # there that is its birth


def _kinds_of(entry: "os.DirEntry[Any]") -> tuple[bool, bool, bool]:
    try:
        return entry.is_dir(), entry.is_file(), entry.is_symlink()
    except OSError:  # a link that leads in a circle, or to what we may not see
        return False, False, True


def _read_all(descriptor: int) -> bytes:
    # On Windows a `FileIO` would take the game's own out of text mode. Elsewhere to close a copy drops locks.
    is_copy = sys.platform == "win32"
    with FileIO(os.dup(descriptor) if is_copy else descriptor, closefd=is_copy) as file:
        position = file.tell()
        try:
            file.seek(0)
            return file.readall()
        finally:
            file.seek(position)


def _read_file(path: str) -> bytes:
    with FileIO(path) as file:
        return file.readall()
