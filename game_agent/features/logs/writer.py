"""A thread that writes entries out, so that no thread of the game waits for a disk or a terminal."""

from collections.abc import Callable
from queue import SimpleQueue
from threading import Event
from time import sleep

from ....protocol.log_rules import LEVELS
from ...runtime.bounded_queue import BoundedQueue
from ...runtime.faults import safely
from ...runtime.standstill import wait_fairly
from ...runtime.threads import spawn
from .entries import BATCH_BYTES, MOST_WAITING_BYTES, Entry, enqueue, take_dropped

_REST_SECONDS = 0.01  # so that a busy log is written in batches
_PATIENCE_SECONDS = 3.0  # without progress, as with a pipe that nobody reads


class Writer:
    """`write` gets a batch of entries, and the counts by level of those dropped before it."""

    def __init__(self, write: Callable[[list[Entry], dict[str, int]], None]) -> None:
        self._write = write
        self._waiting: BoundedQueue[Entry] = BoundedQueue(MOST_WAITING_BYTES, len(LEVELS))
        self._calls: SimpleQueue[Event | None] = SimpleQueue()
        self._has_thread = self._is_called = self._is_closed = self._is_stuck = False
        self._batches = 0

    @property
    def is_stuck(self) -> bool:
        return self._is_stuck

    def add(self, entry: Entry) -> None:
        enqueue(self._waiting, entry)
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
            while not self._is_stuck and not wait_fairly(done, _PATIENCE_SECONDS):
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
            if done:
                done.set()
            else:
                sleep(_REST_SECONDS)

    def _drain(self) -> None:
        left = len(self._waiting)  # a flood must not keep a flush waiting
        while left > 0 and (entries := self._waiting.take(BATCH_BYTES)):
            safely(self._write, entries, take_dropped(self._waiting))
            left -= len(entries)
            self._batches += 1
            self._is_stuck = False
