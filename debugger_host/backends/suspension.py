"""Notices that this process has been suspended, where no signal tells of it."""

import time
from collections.abc import Callable
from threading import Event

_BEAT_SECONDS = 0.25
_SUSPENDED_SECONDS = 2.0


def wait_for_suspension(over: Event, then: Callable[[], object]) -> None:
    """On a thread of its own, which a host that is only busy does not hold up."""
    now = time.monotonic()
    while not over.wait(_BEAT_SECONDS):
        before, now = now, time.monotonic()
        if now - before > _SUSPENDED_SECONDS:
            then()
            return
