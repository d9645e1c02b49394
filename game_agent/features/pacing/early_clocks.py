"""Tells of a clock that the game took before `attach()`, and keeps where no patch reaches it."""

import gc
import inspect
import sys
import time
from types import CellType, FunctionType
from typing import Any

from ...runtime.cpython.frame_locals import is_function_frame, read_locals
from ...runtime.game_modules import GameModules
from ...runtime.hooks import Hooks
from ...runtime.limits import explain

_CLOCKS = ("perf_counter", "monotonic", "time", "perf_counter_ns", "monotonic_ns", "time_ns")
_STEPS = 3  # as from a clock to a cell, its tuple, and the function


def tell_of_early_clocks(hooks: Hooks, game_modules: GameModules) -> None:
    if not (frames := game_modules.frames_from(sys._getframe())):  # none of the game's code has run
        return
    clocks = [inspect.unwrap(getattr(time, name)) for name in _CLOCKS]
    variables = [
        value for frame in frames if is_function_frame(frame) for value in read_locals(frame).values()
    ]
    if any(value is clock for value in variables for clock in clocks) or _are_held(clocks, game_modules):
        hooks.stop_begins.add(
            lambda: explain(
                "before attach() the game put a clock of `time` in a local variable or an object, "
                "and that one runs on through stops; attach earlier"
            )
        )


def _are_held(things: list[Any], game_modules: GameModules) -> bool:
    for _ in range(_STEPS):
        holders = gc.get_referrers(*things) if things else []
        for holder in holders:
            if type(holder) is FunctionType:
                if game_modules.has_namespace(holder.__globals__):
                    return True
            elif game_modules.has_class(type(holder)):
                return True
        # A module's names have been seen to, and every function of its own refers to them.
        things = [it for it in holders if type(it) in (CellType, tuple) or _is_fields(it)]
    return False


def _is_fields(thing: object) -> bool:
    return type(thing) is dict and "__builtins__" not in thing
