"""A thread that writes entries out, so that no thread of the game waits for a disk or a terminal."""

from collections.abc import Callable
from queue import SimpleQueue
from threading import Event
from time import sleep

from ..threads import spawn
from .entries import Backlog, Entry

_BATCH_BYTES = 128 * 1024
_REST_SECONDS = 0.01  # so that a busy log is written in batches
_PATIENCE_SECONDS = 3.0  # without progress, as with a pipe that nobody reads


class Writer:
    """`write` gets a batch of entries, and the counts by level of those dropped before it."""

    def __init__(self, write: Callable[[list[Entry], dict[str, int]], None]) -> None:
        self._write = write
        self._backlog = Backlog()
        self._calls: SimpleQueue[Event | None] = SimpleQueue()
        self._has_thread = self._is_called = self._is_closed = self._is_stuck = False
        self._batches = 0

    def add(self, entry: Entry) -> None:
        self._backlog.add(entry)
        if not self._is_called:
            self._call()

    def _call(self) -> None:
        if not self._has_thread and not self._is_closed:
            self._has_thread = True
            try:
                spawn(self._run)
            except RuntimeError:  # Python is shutting down
                self._has_thread, self._is_closed = False, True
        if not self._is_closed:
            self._is_called = True
            self._calls.put(None)
        elif not self._is_stuck:
            self._drain()

    def flush(self) -> None:
        if self._has_thread and not self._is_closed:
            done, batches = Event(), self._batches
            self._calls.put(done)
            while not self._is_stuck and not done.wait(_PATIENCE_SECONDS):
                self._is_stuck, batches = batches == self._batches, self._batches

    def close(self) -> None:
        """The thread may not run again, so whoever logs from now on writes for itself."""
        self.flush()
        self._is_closed, self._is_called = True, False

    def _run(self) -> None:
        while True:
            done = self._calls.get()
            self._is_called = False
            self._drain()
            done.set() if done else sleep(_REST_SECONDS)

    def _drain(self) -> None:
        left = len(self._backlog)  # a flood must not keep a flush waiting
        while left > 0 and (entries := self._backlog.take(_BATCH_BYTES)):
            self._write(entries, self._backlog.take_dropped())
            left -= len(entries)
            self._batches += 1
            self._is_stuck = False
