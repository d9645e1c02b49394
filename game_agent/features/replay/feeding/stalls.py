"""Watches a fed run for a game that stands still, so that every one ends."""

import threading
import time
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

from ....runtime.threads import top_frames
from ....world.clocks import true_time
from .feeder import WAITS_FOR_MORE, Feeder

MOST_SECONDS = 60.0  # in which the game neither ends a tick nor takes any input
_LOOK_SECONDS = 0.05
_STUCK_LOOKS = 10  # a thread that native code has started may still wake the game
# For a thread that comes to no reading. It counts work and looks, so that a busy machine does not use it up.
_PATIENCE_SECONDS = 1.0
_SECONDS_FOR_A_LOOK = 0.01


def watch(
    feeder: Feeder, on_hang: Callable[[str, FrameType | None], NoReturn], on_end: Callable[[str], NoReturn]
) -> None:
    """On a thread of the agent's."""
    clock, progress, turns = feeder.clock, None, None
    moved_at, worked, looks, patience = true_time(), time.process_time(), 0, _PATIENCE_SECONDS
    while True:
        time.sleep(_LOOK_SECONDS)
        if not clock.is_watched:
            return
        looks += 1
        if progress != (progress := (clock.tick, feeder.given)):
            moved_at = true_time()
        if turns != (turns := clock.turns):
            worked, looks = time.process_time(), 0
        still_for = true_time() - moved_at
        if clock.is_stuck:
            if looks > _STUCK_LOOKS and (feeder.is_over or not threading.main_thread().is_alive()):
                on_end(WAITS_FOR_MORE)
        elif time.process_time() - worked + looks * _SECONDS_FOR_A_LOOK > patience:
            if feeder.order.overtake(keeps_order=still_for < MOST_SECONDS / 2):
                patience /= 2
        if still_for > MOST_SECONDS:
            frame = top_frames().get(clock.leader)
            on_hang(f"the game hangs: it has ended no tick for {MOST_SECONDS:g} s", frame)
