"""The queue in which anything that a game can flood waits for a host, a file or a console."""

import itertools
from collections import deque
from operator import itemgetter
from time import sleep
from typing import Generic, NamedTuple, TypeVar

_Item = TypeVar("_Item")
_FLOOD_SIZE = 8 * 1024 * 1024
_ITEMS_IN_A_TURN = 128


class Dropped(NamedTuple):
    counts: list[int]  # by rank
    size: int


class BoundedQueue(Generic[_Item]):
    """When it is full, the oldest item of the lowest rank goes. Any thread adds, and one at a time takes.

    It has no lock, so nobody waits, and a `__del__` or a signal handler may add in the middle of an `add`.
    """

    def __init__(self, room: int, ranks: int = 1) -> None:
        self.room = room
        self._queues: list[deque[tuple[int, int, _Item]]] = [deque() for _ in range(ranks)]
        self._next_number = itertools.count().__next__
        self.clear()

    def clear(self) -> None:
        self._queues = [deque() for _ in self._queues]
        self._dropped = [0] * len(self._queues)
        self._size = self._dropped_size = 0

    def __len__(self) -> int:
        return sum(map(len, self._queues))

    def add(self, item: _Item, size: int = 1, rank: int = 0) -> None:
        number = self._next_number()
        self._size += size
        self._queues[rank].append((number, size, item))
        if self._size > self.room:
            self._shed()
        if self._size > _FLOOD_SIZE and not number % _ITEMS_IN_A_TURN:
            sleep(0)  # let the taking thread have the GIL, or each of its system calls costs it 5 ms

    def _shed(self) -> None:
        for rank, queue in enumerate(self._queues):
            while queue:
                if self._size <= self.room:
                    return
                try:
                    size = queue.popleft()[1]
                except IndexError:  # another thread was quicker
                    break
                self._size -= size
                self._dropped_size += size
                self._dropped[rank] += 1

    def take(self, most: int) -> list[_Item]:
        """The oldest items, in order, until their sizes add up to `most`."""
        taken: list[_Item] = []
        # An item that is added from now on could overtake one in a queue that we have just seen empty.
        total, newest = 0, self._next_number()
        queues = [queue for queue in self._queues if queue]
        while queues and total < most:
            try:
                queue = queues[0] if len(queues) == 1 else min(queues, key=itemgetter(0))
                if queue[0][0] > newest:
                    break
                _, size, item = queue.popleft()
                taken.append(item)
                total += size
            except IndexError:
                queues = [queue for queue in queues if queue]
        self._size -= total
        return taken

    def take_dropped(self) -> Dropped:
        dropped = Dropped(self._dropped.copy(), self._dropped_size)
        self._dropped_size -= dropped.size
        for rank, count in enumerate(dropped.counts):
            self._dropped[rank] -= count
        return dropped
