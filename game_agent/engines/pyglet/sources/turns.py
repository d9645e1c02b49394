"""The turns of pyglet's loop.

Windows and macOS keep the pump to themselves while a window is dragged, so pyglet takes its turns in there.
Half of a turn's readings of the clock only tell it how long to sleep, which a replay never does.
"""

import sys
import time
from types import FrameType
from typing import Any

from ...kit import as_game, gate, intercept
from .doors import Call

TURN = "a turn of pyglet's loop"
_LOOP = "pyglet.app.base"


def declare(app: Any) -> None:
    for name in ("idle", "enter_blocking", "_blocking_timer"):
        intercept(app.EventLoop, name, _on_turn)
    gate.callbacks[TURN] = lambda name: _turn_in_pump(getattr(app.event_loop, name))


def _on_turn(plain: Call, loop: Any) -> Any:
    if gate.is_in_door:
        return gate.call_back(TURN, plain.__name__, _turn_in_pump, plain, loop)
    return as_game(plain, loop)


def _turn_in_pump(turn: Call, *loop: Any) -> Any:
    """Its frame is a mark for `_is_loops`, since what lies below it is not the same in a replay."""
    return as_game(turn, *loop)


def declare_sleeps(module: Any) -> None:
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
    """`idle` has called, and has been called by `run` or the pump, so the game does not see the answer."""
    if not caller or caller.f_globals.get("__name__") != _LOOP:
        return False
    frame = caller.f_back
    while frame and str(frame.f_globals.get("__name__")).startswith("hitstop."):
        if frame.f_code is _turn_in_pump.__code__:
            return True
        frame = frame.f_back
    return bool(frame and frame.f_globals.get("__name__") == _LOOP)
