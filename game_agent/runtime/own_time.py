"""Patience with another thread, which a busy machine does not use up."""

import math
from contextlib import suppress
from io import FileIO
from time import process_time


class OwnTime:
    """How long some threads have slept or worked. Their waits for a processor do not count."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._worked = math.inf  # at the last look

    def add_nap(self, seconds: float, *native_ids: int) -> None:
        """After a nap of the caller's, so short that one wrong look counts for little."""
        before, self._worked = self._worked, process_time()
        if any(map(_is_awake, native_ids)):
            seconds = min(max(self._worked - before, 0), seconds)
        self.seconds += seconds


def _is_awake(native_id: int) -> bool:
    """Only Linux tells."""
    with suppress(OSError), FileIO(f"/proc/self/task/{native_id}/stat") as status:
        return status.readall().rpartition(b") ")[2][:1] not in b"SZ"
    return False
