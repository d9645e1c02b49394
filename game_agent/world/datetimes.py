"""`datetime.now` on game time, where it only measures an interval."""

import sys
from collections.abc import Callable
from datetime import datetime
from functools import update_wrapper
from types import MethodType
from typing import Any

from ..runtime.patcher import Patcher
from ..runtime.threads import hide_our_frames
from .callers import caller_past_gate
from .clocks import GameClock


def install_now(patcher: Patcher, clock: GameClock) -> None:
    plain = vars(datetime)["now"]
    # A `__del__` may come after Python has cleared our globals and the built-ins.
    is_finalizing, from_timestamp = sys.is_finalizing, vars(datetime)["fromtimestamp"]

    def now(kind: type[datetime], /, *args: Any, **kwargs: Any) -> Any:
        if is_finalizing():
            return plain.__get__(None, kind)(*args, **kwargs)
        try:
            true = plain.__get__(None, kind)(*args, **kwargs)
            if clock.is_behind and (caller := caller_past_gate(1)) and clock.measures_interval(caller):
                return from_timestamp.__get__(None, kind)(clock.calendar(), true.tzinfo)
            return true
        except BaseException as error:
            hide_our_frames(error)
            raise

    patcher.replace(datetime, "now", _ClassMethod(update_wrapper(now, plain)))


class _ClassMethod:
    """Like one that is written in C, it can also be called unbound."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function, self._bind = function, MethodType
        update_wrapper(self, function)

    def __get__(self, instance: object, kind: type) -> Any:
        return self._bind(self._function, kind)

    @property
    def __call__(self) -> Callable[..., Any]:
        return self._function  # with no frame of ours between it and its caller
