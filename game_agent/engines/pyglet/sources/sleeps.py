"""Half of the loop's readings of the clock only tell it how long to sleep, which a replay never does."""

import sys
import time
from types import FrameType
from typing import Any

from ...kit import as_game, gate, intercept
from .doors import Call

_LOOP = "pyglet.app.base"


def declare(module: Any) -> None:
    intercept(module.Clock, "get_sleep_time", _get_sleep_time)


def _get_sleep_time(plain: Call, clock: Any, /, *args: Any, **kwargs: Any) -> Any:
    if clock.time is not time.perf_counter or not _is_loops(sys._getframe(1).f_back):
        return as_game(plain, clock, *args, **kwargs)
    if not gate.is_replay:
        return gate.unrecorded(plain, clock, *args, **kwargs)
    clock.time = lambda: clock.last_ts  # a test has to see that the loop waits
    try:
        return plain(clock, *args, **kwargs)
    finally:
        clock.time = time.perf_counter


def _is_loops(caller: FrameType | None) -> bool:
    """`idle` has called, and has been called by `run`, so the game does not see the answer."""
    if not caller or caller.f_globals.get("__name__") != _LOOP:
        return False
    frame = caller.f_back
    while frame and str(frame.f_globals.get("__name__")).startswith("hitstop."):
        frame = frame.f_back
    return bool(frame and frame.f_globals.get("__name__") == _LOOP)
