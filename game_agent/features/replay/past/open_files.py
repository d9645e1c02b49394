"""A fork shares its parent's open files, with their offsets. So each gets its own, in its own folder."""

import os
import re
import select
import shutil
import stat
import sys
from _socket import socket as bare_socket
from collections.abc import Collection
from contextlib import suppress
from os import close, fstat, link, lseek, mkdir, pipe, read, readlink, scandir, unlink
from os import open as open_descriptor
from typing import NamedTuple

from ....runtime import descriptors
from .line import own_folder, put_at
from .orders import ORDERS_PIPE, PROGRESS_FILE

if sys.platform == "linux":
    from _socket import AF_UNIX, socketpair
    from fcntl import F_GETFL, F_SETFL, fcntl

assert sys.platform == "linux"

_SOURCE = "source"  # a folder whose files are replaced, and never changed
_NAMELESS = "nameless"  # a folder for what the files hold that are open, and have been removed
_STATELESS = ("/dev/null", "/dev/zero", "/dev/urandom", "/dev/random")
_SHARED_MAPPING = re.compile(rb" [r-]([w-])[x-]s (.*)")
_EPOLL = "anon_inode:[eventpoll]"
_INOTIFY = "anon_inode:inotify"
_DEVICE_NEWS = 16, 15  # AF_NETLINK, NETLINK_KOBJECT_UEVENT
_other_ends: list[int] = []  # of the sockets that stand in for halves of pairs


class UnforkableError(Exception):
    """The process has something of which a fork could not be given its own. The user may be told the text."""


class _Open(NamedTuple):
    number: int
    path: str  # as the system names it
    status: os.stat_result
    flags: int
    offset: int
    is_inheritable: bool
    twin: int | None  # an earlier descriptor, of which this is a copy

    @property
    def is_own(self) -> bool:
        return self.path.startswith(own_folder.real + os.sep)

    @property
    def is_written(self) -> bool:
        return bool(self.flags & (os.O_WRONLY | os.O_RDWR))


def copy_folder(old: str, new: str, *, links: bool = False) -> int:
    """Returns the bytes that the copy takes."""
    mkdir(new)
    size, is_top = 0, os.path.dirname(old) == os.path.dirname(own_folder.real)
    with scandir(old) as entries:
        for entry in entries:
            copy = f"{new}/{entry.name}"
            if entry.is_dir(follow_symlinks=False):
                size += copy_folder(entry.path, copy, links=links or (is_top and entry.name == _SOURCE))
            elif links:
                link(entry.path, copy)
            elif entry.is_file(follow_symlinks=False) and not (is_top and entry.name == PROGRESS_FILE):
                shutil.copyfile(entry.path, copy)
                size += entry.stat().st_size
            elif entry.name == ORDERS_PIPE:
                os.mkfifo(copy, 0o600)
    return size


class OpenFiles:
    def __init__(self, shared: Collection[int], growing: int, databases: Collection[str]) -> None:
        """As they are now. `growing` is the recording. Raises UnforkableError or OSError."""
        self._all: list[_Open] = []
        self._folder, self._growing = own_folder.real, growing
        paths = {}
        for number in descriptors.all_open():
            if number not in shared and number not in _other_ends:
                with suppress(FileNotFoundError):  # the listing's own
                    paths[number] = readlink(f"/proc/self/fd/{number}")
        if any(path in databases for path in paths.values()):
            raise UnforkableError("the game has an SQLite file open")  # which it knows by the real path
        for number, path in paths.items():
            self._add(number, path)
        if _shares_memory():
            raise UnforkableError("the game has shared memory, such as an mmap")

    def _add(self, number: int, path: str) -> None:
        if path in _STATELESS or _tells_of_devices(number, path):
            return
        status, flags = fstat(number), fcntl(number, F_GETFL)
        is_stored = stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)
        offset = lseek(number, 0, os.SEEK_CUR) if is_stored else 0
        twins = (it.number for it in self._all if it.path == path and _are_one(it.number, number))
        each = _Open(number, path, status, flags, offset, os.get_inheritable(number), next(twins, None))
        if is_stored:
            with open(f"/proc/self/fdinfo/{number}", "rb") as details:
                is_locked = b"\nlock:" in details.read()
            can_be_copied = not is_locked and (each.is_own or not each.is_written or not status.st_nlink)
        elif path.startswith("socket:"):
            can_be_copied = _leads_nowhere(number)
        elif path == _EPOLL:
            with open(f"/proc/self/fdinfo/{number}", "rb") as details:
                can_be_copied = b"\ntfd:" not in details.read()
        else:
            poll = select.poll()
            poll.register(number, select.POLLIN)
            can_be_copied = path.startswith("pipe:") and not any(it[1] & select.POLLIN for it in poll.poll(0))
        if not can_be_copied:
            raise UnforkableError("the game holds a locked file, a connection, a device or a pipe in use")
        self._all.append(each)

    def store_nameless(self, folder: str) -> int:
        """Returns their bytes."""
        nameless = {each.status.st_ino: each for each in self._all if self._is_nameless(each)}
        for inode, each in nameless.items():
            os.makedirs(f"{folder}/{_NAMELESS}", exist_ok=True)
            shutil.copyfile(f"/proc/self/fd/{each.number}", f"{folder}/{_NAMELESS}/{inode}")
        return sum(each.status.st_size for each in nameless.values())

    def have_changed(self) -> bool:
        """Whether the user has written over an asset that is open."""
        return any(
            _version(fstat(each.number)) != _version(each.status)
            for each in self._all
            if stat.S_ISREG(each.status.st_mode)
            and not (each.number == self._growing or each.path.startswith(self._folder) or each.is_written)
            and not self._is_nameless(each)
        )

    def open_anew(self) -> None:
        """In a fork that has its own folder. Raises OSError."""
        while _other_ends:
            close(_other_ends.pop())
        pipes: dict[str, tuple[int, int]] = {}
        for each in self._all:
            if each.twin is not None:
                os.dup2(each.twin, each.number, each.is_inheritable)
                continue
            if each.path.startswith("pipe:"):
                pipes[each.path] = pipes.get(each.path) or pipe()
                opened = os.dup(pipes[each.path][each.is_written])
            elif each.path.startswith("socket:"):
                opened = _socket_like(each.number)
            elif each.path == _EPOLL:
                with select.epoll() as epoll:
                    opened = os.dup(epoll.fileno())
            else:
                opened = open_descriptor(self._place_of(each), each.flags & ~(os.O_TMPFILE | os.O_NOFOLLOW))
                lseek(opened, each.offset, os.SEEK_SET)
            fcntl(opened, F_SETFL, each.flags)
            put_at(each.number, opened, inheritable=each.is_inheritable)
        for ends in pipes.values():
            for end in ends:
                close(end)
        for place in {self._place_of(each) for each in self._all if self._is_nameless(each)}:
            unlink(place)

    def _is_nameless(self, each: _Open) -> bool:
        is_gone = stat.S_ISREG(each.status.st_mode) and not each.status.st_nlink
        was_own = each.path.startswith(self._folder + os.sep)
        return (is_gone and each.is_written) or (was_own and each.path.endswith(" (deleted)"))

    def _place_of(self, each: _Open) -> str:
        if self._is_nameless(each):
            return f"{own_folder.real}/{_NAMELESS}/{each.status.st_ino}"
        if each.path.startswith(self._folder + os.sep):
            return own_folder.real + each.path.removeprefix(self._folder)
        return f"/proc/self/fd/{each.number}"


def _shares_memory() -> bool:
    """In small pieces, since each page that is written is one more that a checkpoint keeps."""
    maps, rest = open_descriptor("/proc/self/maps", os.O_RDONLY), b""
    try:
        while piece := read(maps, 4096):
            lines, _, rest = (rest + piece).rpartition(b"\n")
            for may_write, path in _SHARED_MAPPING.findall(lines):
                if may_write == b"w" or os.fsencode(own_folder.real) in path:
                    return True
    finally:
        close(maps)
    return False


def _version(status: os.stat_result) -> tuple[int, int]:
    return status.st_size, status.st_mtime_ns


def _are_one(one: int, other: int) -> bool:
    """Whether one is a copy of the other, so that they have the same offset and flags."""
    was_blocking, before = os.get_blocking(one), os.get_blocking(other)
    os.set_blocking(one, not was_blocking)
    has_followed = os.get_blocking(other) != before
    os.set_blocking(one, was_blocking)
    return has_followed


def _tells_of_devices(number: int, path: str) -> bool:
    """An engine listens there for new ones. A replay's answers are recorded, so forks may share it."""
    if not path.startswith("socket:"):
        return path == _INOTIFY
    borrowed = bare_socket(fileno=number)
    traits = borrowed.family, borrowed.proto
    borrowed.detach()
    return traits == _DEVICE_NEWS


def _leads_nowhere(number: int) -> bool:
    """A replay's own sockets are never bound or connected, though some are pairs. A display's is."""
    borrowed = bare_socket(fileno=number)
    try:
        names = [borrowed.getsockname()]
        with suppress(OSError):
            names.append(borrowed.getpeername())
        return not any(name[1] if isinstance(name, tuple) else name for name in names)
    finally:
        borrowed.detach()


def _socket_like(number: int) -> int:
    borrowed = bare_socket(fileno=number)
    traits = borrowed.family, borrowed.type, borrowed.proto
    borrowed.detach()
    if traits[0] != AF_UNIX:
        return bare_socket(*traits).detach()
    with descriptors.high_numbers():
        one, other = socketpair(*traits)
    _other_ends.append(other.detach())
    return one.detach()
