"""Watches a test for a game that stands still, so that every test ends."""

import math
import sys
import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

from ...world.clocks import true_time
from ...world.ticks import ticks
from .feeder import WAITS_FOR_MORE, Feeder

MOST_SECONDS = 60.0  # in which the game neither ends a tick nor takes any input
_IDLE_SECONDS = 1.0
_LOOK_SECONDS = 0.05
_IDLE_SHARE = 0.1  # of one core


def watch(
    feeder: Feeder, on_hang: Callable[[str, FrameType | None], NoReturn], on_end: Callable[[str], NoReturn]
) -> None:
    """On a thread of the agent's."""
    clock, progress, place = feeder.clock, None, None
    moved_at = idle_since = true_time()
    worked = time.process_time()
    while True:
        time.sleep(_LOOK_SECONDS)
        if not clock.is_watched:
            return
        now = true_time()
        if progress != (progress := (clock.tick, feeder.given)):
            moved_at = now
        is_working = time.process_time() - worked > max(now - idle_since, _IDLE_SECONDS) * _IDLE_SHARE
        if place != (place := (_place_of(clock.leader), ticks.count)) or is_working:
            idle_since, worked = now, time.process_time()
        elif now - idle_since > _IDLE_SECONDS:
            if (awaited := clock.awaited) == math.inf:
                clock.release_all()
                idle_since, worked = now, time.process_time()
            elif awaited is not None:  # the game waits for a thread that waits for a later tick
                clock.advance(int(awaited))
            elif now - moved_at > _IDLE_SECONDS and (
                feeder.is_over or not threading.main_thread().is_alive()
            ):
                on_end(WAITS_FOR_MORE)
        if now - moved_at > MOST_SECONDS:
            frame = sys._current_frames().get(clock.leader)
            on_hang(f"the game hangs: it has ended no tick for {MOST_SECONDS:g} s", frame)


def _place_of(thread: int) -> object:
    frame = sys._current_frames().get(thread)
    return frame and (frame.f_code, frame.f_lasti)
