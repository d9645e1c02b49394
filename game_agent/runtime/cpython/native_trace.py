"""A trace function that is written in C, such as coverage.py's. `sys.gettrace` gives only its argument."""

import ctypes
from functools import cache
from types import FrameType
from typing import Any

from .objects import c_api
from .threads import EVENTS, get_trace, set_native_trace, set_trace

_Function = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.py_object, ctypes.c_int, ctypes.py_object)
_Words = ctypes.c_size_t * 24  # the start of a PyThreadState
_NUMBERS = {name: number for number, name in EVENTS.items()}
_thread_state = c_api("PyThreadState_Get", ctypes.c_void_p)


class NativeTrace:
    def __init__(self, function: int, argument: int) -> None:
        self.owner = get_trace()  # which keeps `argument` alive
        self._function, self._argument, self._call = function, argument, _Function(function)

    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        self._call(self._argument, frame, _NUMBERS[event], argument)

    def install(self) -> None:
        set_native_trace(self._function, self._argument)


def installed_trace() -> Any:
    """This thread's, in a form that can be called whichever way it was written."""
    place, for_python = _layout()
    function, _, argument = _Words.from_address(_thread_state())[place : place + 3]
    return NativeTrace(function, argument) if function not in (0, for_python) else get_trace()


@cache
def _layout() -> tuple[int, int]:
    """The place of `c_tracefunc`, two words before its argument, and what `sys.settrace` puts there."""
    words = _Words.from_address(_thread_state())
    _owner, before = get_trace(), words[:]
    set_trace(probe := lambda *_: None)
    place = words[:].index(id(probe)) - 2
    for_python = words[place]
    set_native_trace(before[place], before[place + 2])
    return place, for_python
