"""A log entry, and the bounded queue in which entries wait for a file, a console or a host."""

import itertools
from collections import deque
from operator import itemgetter
from time import sleep

from ...protocol.log_rules import LEVELS

MOST_CHARACTERS = 100_000  # in a message, and in a stack
_MOST_WAITING_BYTES = 32 * 1024 * 1024
_FLOOD_BYTES = 8 * 1024 * 1024
_ENTRIES_IN_A_TURN = 128
_ENTRY_BYTES = 300  # what one takes beside its text

# A plain tuple is the quickest to make, and the collector soon stops looking at it.
# number, level, category, message, stack, file, line, tick, time, thread
Entry = tuple[int, int, str, str, str, str, int, int, float, str]

next_number = itertools.count().__next__


def shortened(text: str) -> str:
    if len(text) <= MOST_CHARACTERS:
        return text
    half = MOST_CHARACTERS // 2
    return f"{text[:half]} … {len(text) - 2 * half:,} characters left out … {text[-half:]}"


def size_of(entry: Entry) -> int:
    return _ENTRY_BYTES + len(entry[3]) + len(entry[4])


class Backlog:
    """When it is full, the oldest entry of the lowest level goes. Any thread adds, and one at a time takes.

    It has no lock, so nobody waits, and a `__del__` or a signal handler may log in the middle of an `add`.
    """

    def __init__(self, most_bytes: int = _MOST_WAITING_BYTES) -> None:
        self.most_bytes = most_bytes
        self.clear()

    def clear(self) -> None:
        self._queues: list[deque[Entry]] = [deque() for _ in LEVELS]
        self._dropped = [0] * len(LEVELS)
        self._bytes = 0

    def __len__(self) -> int:
        return sum(map(len, self._queues))

    def add(self, entry: Entry) -> None:
        size = size_of(entry)  # apart, because a thread switch can come in any call
        self._bytes += size
        self._queues[entry[1]].append(entry)
        if self._bytes > self.most_bytes:
            self._shed()
        if self._bytes > _FLOOD_BYTES and not entry[0] % _ENTRIES_IN_A_TURN:
            sleep(0)  # else each system call of the link's thread costs it a 5 ms wait for the GIL

    def _shed(self) -> None:
        for level, queue in enumerate(self._queues):
            while queue:
                if self._bytes <= self.most_bytes:
                    return
                try:
                    size = size_of(queue.popleft())
                except IndexError:  # another thread was quicker
                    break
                self._bytes -= size
                self._dropped[level] += 1

    def take(self, most_bytes: int) -> list[Entry]:
        """The oldest entries, in order."""
        taken: list[Entry] = []
        size, newest = 0, next_number()  # a later one could overtake one in a queue that was just seen empty
        queues = [queue for queue in self._queues if queue]
        while queues and size < most_bytes:
            try:
                queue = queues[0] if len(queues) == 1 else min(queues, key=itemgetter(0))
                if queue[0][0] > newest:
                    break
                taken.append(queue.popleft())
                size += size_of(taken[-1])
            except IndexError:
                queues = [queue for queue in queues if queue]
        self._bytes -= size
        return taken

    def take_dropped(self) -> dict[str, int]:
        counts = self._dropped.copy()
        for level, count in enumerate(counts):
            self._dropped[level] -= count
        return {name: count for name, count in zip(LEVELS, counts, strict=True) if count}
