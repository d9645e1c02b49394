"""What a spawner and its replays tell each other. Each message is one short line, so no two get mixed."""

import json
import os
import struct
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum, auto
from os import read, write  # as they are before the gate stands in for them
from typing import Any, NamedTuple

from .....protocol.messages.past import NO_FIRST_LINE

# macOS's libraries do not survive a fork, and Windows has none.
MAY_FORK = sys.platform == "linux" and os.environ.get("HITSTOP_FORKS") != "off"
SLOW_SECONDS = 0.5  # a replay that takes less is not worth a spare, or a word to the user
ORDERS_PIPE = "orders"  # a named one, in the folder of each fork
# In each replay's folder. It is written at every tick, since the next may never end.
PROGRESS_FILE, PROGRESS = "progress", struct.Struct("qd")  # the tick, and seconds as in a report


class Do(IntEnum):
    JOIN = auto()  # the host, at the end of that tick, under that launch
    PARK = auto()  # at the end of that tick, until the next order
    FOLLOW = auto()  # the recording as it grows, and leave checkpoints
    READ_THROUGH = auto()  # the same for one that is complete
    SCOUT = auto()  # as far as that tick, and leave checkpoints just before it
    FORK = auto()  # to a checkpoint: make a replay of that name


class Order(NamedTuple):
    do: int
    tick: int = 0
    name: str = ""
    is_ahead: bool = False  # of need. Another has just come this way, so it leaves no checkpoint.
    least_gap: int = 0  # in ticks, between checkpoints far from the goal. Denser ones would not be kept.
    checked_to: int = 0  # a tick up to which a replay has been exact


class News(IntEnum):
    CHECKPOINT = auto()  # it is one, and waits for orders
    BORN = auto()  # a checkpoint has forked it, and it waits for its order
    PARKED = auto()
    JOINING = auto()
    ENDED = auto()  # the spawner tells itself, so that this comes after all that the process has said


class Report(NamedTuple):
    news: int
    name: str = ""  # of the process's folder
    pid: int = 0
    tick: int = 0
    seconds: float = 0.0  # of work that lie between the nearest checkpoint and that tick
    stored: int = 0  # the bytes in a checkpoint's folder
    returncode: int = 0


class Exit(IntEnum):
    """The codes with which a replay gives up before it has met a host."""

    DONE = 90  # a follower cannot go on, and no other could
    LOST = 91  # another may do better
    OUTDATED = 92  # the recording has gained what it had to know earlier, and so had every checkpoint
    EMPTY = NO_FIRST_LINE


def send(descriptor: int, message: Order | Report) -> None:
    with suppress(OSError):  # the reader has ended, which the spawner hears of in another way
        write(descriptor, b"\n%s\n" % json.dumps(message).encode())


def receive(descriptor: int) -> Iterator[list[Any]]:
    """The fields of each message. Whatever else a new Python prints is passed over."""
    rest = b""
    with suppress(OSError):
        while data := read(descriptor, 1 << 16):
            *lines, rest = (rest + data).split(b"\n")
            for line in filter(None, lines):
                with suppress(ValueError):
                    if type(fields := json.loads(line)) is list:
                        yield fields
