"""A replay's ties to its spawner: orders come in, reports go out, and it ends when that one does."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from os import _exit as exit_now  # these as they are before the gate stands in for them
from os import close, dup2, getpid, lseek, read, write
from os import open as open_descriptor
from queue import SimpleQueue
from threading import get_ident
from typing import Any

from ....runtime import descriptors
from ....runtime.threads import InAgent, spawn
from ....world.gate import gate
from ....world.tape import Lane
from .orders import MAY_FORK, ORDERS_PIPE, PROGRESS, PROGRESS_FILE, News, Order, Report, receive, send

if sys.platform == "linux":
    import fcntl

__all__ = ["Line", "exit_now", "off_the_record", "own_folder", "put_at"]


@contextmanager
def off_the_record() -> Iterator[None]:
    """For our own work with files and processes on the game's thread. It goes past the gate."""
    lane = gate.lanes.get(get_ident()) or Lane(-1)
    before, lane.is_inside = (lane.is_inside, lane.acts_for_user), True
    lane.acts_for_user = False
    try:
        with InAgent():
            yield
    finally:
        lane.is_inside, lane.acts_for_user = before


def put_at(number: int, opened: int, *, inheritable: bool = False) -> None:
    dup2(opened, number, inheritable)
    close(opened)


def _end_with_writer(pipe: int) -> None:
    """The system kills this process when the pipe's other end is closed."""
    if sys.platform == "linux":
        put_at(pipe, open_descriptor(f"/proc/self/fd/{pipe}", os.O_RDONLY | os.O_NONBLOCK))  # its own copy
        fcntl.fcntl(pipe, fcntl.F_SETOWN, getpid())
        fcntl.fcntl(pipe, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
        with suppress(BlockingIOError):
            read(pipe, 1)
            exit_now(1)  # it was closed already


def _open_progress(folder: str) -> int:
    flags = os.O_WRONLY | os.O_CREAT | getattr(os, "O_BINARY", 0)
    return open_descriptor(os.path.join(folder, PROGRESS_FILE), flags, 0o600)


class _OwnFolder:
    """A fork goes by a path that leads through a descriptor. So the same path is another folder in each."""

    descriptor = -1
    real = ""

    def open(self, real: str) -> str:
        """Returns that path."""
        with descriptors.high_numbers():
            self.descriptor, self.real = open_descriptor(real, os.O_RDONLY), os.path.realpath(real)
        descriptors.keep(self.descriptor)
        return f"/proc/self/fd/{self.descriptor}"

    def change_to(self, real: str) -> None:
        put_at(self.descriptor, open_descriptor(real, os.O_RDONLY))
        self.real = real


own_folder = _OwnFolder()


class Line:
    """It takes the standard streams, so the replay prints only over its link. A fork needs no thread."""

    def __init__(self, folder: str) -> None:
        self._name = os.path.basename(own_folder.real or folder)
        with descriptors.high_numbers():
            self._lifeline, self._reports, self._orders = os.dup(0), os.dup(1), os.dup(0)
            self._progress = _open_progress(folder)
        self.descriptors = self._lifeline, self._reports, self._orders, self._progress
        descriptors.keep(*self.descriptors)
        with open(os.devnull, "r+b") as nothing:
            for descriptor in (0, 1, 2):
                dup2(nothing.fileno(), descriptor)
        if MAY_FORK:
            self.tie()
        else:
            waiting: SimpleQueue[list[Any]] = SimpleQueue()
            self._incoming: Iterator[list[Any]] = iter(waiting.get, None)
            spawn(lambda: self._listen(waiting))

    def tie(self) -> None:
        """In each new fork, once it has its folder."""
        _end_with_writer(self._lifeline)
        put_at(self._orders, open_descriptor(os.path.join(own_folder.real, ORDERS_PIPE), os.O_RDWR))
        put_at(self._progress, _open_progress(own_folder.real))
        self._name, self._incoming = os.path.basename(own_folder.real), receive(self._orders)

    def await_order(self) -> Order:
        return Order(*next(self._incoming))

    def report(self, news: News, tick: int, seconds: float = 0.0, stored: int = 0) -> None:
        send(self._reports, Report(news, self._name, getpid(), tick, seconds, stored))

    def tell_progress(self, tick: int, seconds: float) -> None:
        try:
            lseek(self._progress, 0, os.SEEK_SET)
            write(self._progress, PROGRESS.pack(tick, seconds))
        except OSError:  # the disk is full
            return

    def _listen(self, waiting: SimpleQueue[list[Any]]) -> None:
        for fields in receive(self._orders):
            waiting.put(fields)
        exit_now(1)
