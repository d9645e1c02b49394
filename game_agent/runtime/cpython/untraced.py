"""Pausing this thread's tracer, under which Python 3.11 runs all code about four times slower."""

import ctypes
from collections.abc import Callable
from typing import TypeVar

from .objects import c_api

_Result = TypeVar("_Result")
_thread_state = c_api("PyThreadState_Get", ctypes.c_void_p)
_pause, _resume = (c_api(f"PyThreadState_{it}Tracing", None, ctypes.c_void_p) for it in ("Enter", "Leave"))


def untraced(function: Callable[..., _Result], *arguments: object) -> _Result:
    """For work that is `InAgent`, where no event counts anyway. `sys.setprofile` hears nothing either."""
    _pause(state := _thread_state())
    try:
        return function(*arguments)
    finally:
        _resume(state)
