"""What Linux tells of this process's threads, native ones included."""

from contextlib import suppress
from os import listdir  # as it is before the gate stands in for it
from typing import NamedTuple

_IS_EXITING = 4  # among a thread's flags


class ThreadState(NamedTuple):
    is_busy: bool
    is_exiting: bool  # one that has been joined is still listed until the kernel has tidied up


def states_of_threads() -> dict[int, ThreadState]:
    """By native id."""
    states = {}
    for thread in listdir("/proc/self/task"):
        with suppress(OSError, IndexError), open(f"/proc/self/task/{thread}/stat", "rb") as status:
            fields = status.read().rpartition(b")")[2].split()
            states[int(thread)] = ThreadState(fields[0] in b"RDt", bool(int(fields[6]) & _IS_EXITING))
    return states
