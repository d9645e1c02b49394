"""A log entry, and how it waits for a file, a console or a host."""

from threading import current_thread
from time import time

from ....protocol.log_rules import LEVELS
from ...runtime.bounded_queue import BoundedQueue
from ...runtime.errors import shortened
from ...world.ticks import ticks

MOST_WAITING_BYTES = 32 * 1024 * 1024
BATCH_BYTES = 128 * 1024  # about 400 short entries
_ENTRY_BYTES = 300  # what one takes beside its text

# A plain tuple is the quickest to make, and the collector soon stops looking at it.
# level, category, message, stack, file, line, tick, time, thread
Entry = tuple[int, str, str, str, str, int, int, float, str]


def make_entry(level: int, category: str, message: str, stack: str, file: str, line: int) -> Entry:
    message, stack, thread = shortened(message), stack and shortened(stack), current_thread().name
    return level, category, message, stack, file, line, ticks.count, time(), thread


def enqueue(queue: BoundedQueue[Entry], entry: Entry) -> None:
    queue.add(entry, _ENTRY_BYTES + len(entry[2]) + len(entry[3]), entry[0])


def take_dropped(queue: BoundedQueue[Entry]) -> dict[str, int]:
    return {name: count for name, count in zip(LEVELS, queue.take_dropped().counts, strict=True) if count}
