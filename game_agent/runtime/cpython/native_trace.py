"""A trace function that is written in C, such as coverage.py's. `sys.gettrace` gives only its argument."""

import ctypes
from collections import deque
from functools import cache
from itertools import chain, repeat
from operator import itemgetter
from struct import Struct
from threading import get_ident
from types import FrameType
from typing import Any

from ..threads import uncollected
from .objects import c_api
from .threads import EVENTS, get_trace, set_native_trace, set_trace

_Function = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.py_object, ctypes.c_int, ctypes.py_object)
_Words = ctypes.c_size_t * 32  # the start of a PyThreadState
_NUMBERS = {name: number for number, name in EVENTS.items()}
_thread_state = c_api("PyThreadState_Get", ctypes.c_void_p)
_interpreter = c_api("PyInterpreterState_Get", ctypes.c_void_p)
_first_state = c_api("PyInterpreterState_ThreadHead", ctypes.c_void_p, ctypes.c_void_p)
_next_state = c_api("PyThreadState_Next", ctypes.c_void_p, ctypes.c_void_p)
_copy = c_api("PyBytes_FromStringAndSize", ctypes.py_object, ctypes.c_void_p, ctypes.c_ssize_t)
_object_at = c_api("Py_NewRef", ctypes.py_object, ctypes.c_void_p)


class NativeTrace:
    def __init__(self, function: int, argument: int, owner: object) -> None:
        self.owner = owner  # which keeps `argument` alive
        self._function, self._argument, self._call = function, argument, _Function(function)

    def __call__(self, frame: FrameType, event: str, argument: object) -> None:
        self._call(self._argument, frame, _NUMBERS[event], argument)

    def install(self) -> None:
        set_native_trace(self._function, self._argument)


def installed_trace() -> Any:
    """This thread's, in a form that can be called whichever way it was written."""
    place, _ = _layout()
    function, _, argument = _Words.from_address(_thread_state())[place : place + 3]
    return _as_callable(function, argument, get_trace())


def installed_traces() -> dict[int, Any]:
    """The same of each thread that has one. A thread that ends frees its state, so the walk is all in C."""
    states, rows, owners = list[int](), list[tuple[int, int, int]](), list[object]()
    steps = chain(
        map(states.extend, [map(_first_state, [_interpreter()]), filter(None, map(_next_state, states))]),
        map(rows.extend, [map(_fields().unpack_from, map(_copy, states, repeat(ctypes.sizeof(_Words))))]),
        map(owners.extend, [map(_object_at, filter(None, map(itemgetter(1), rows)))]),
    )
    uncollected(deque, steps, 0)
    owner_at = {id(owner): owner for owner in owners}.get
    return {thread: _as_callable(function, at, owner_at(at)) for function, at, thread in rows if function}


def _as_callable(function: int, argument: int, owner: object) -> Any:
    return owner if function in (0, _layout()[1]) else NativeTrace(function, argument, owner)


@cache
def _fields() -> Struct:
    """A state's `c_tracefunc`, its argument and, further on, the thread's id."""
    word = ctypes.sizeof(ctypes.c_size_t)
    start = _layout()[0] * word
    rest = _copy(_thread_state(), ctypes.sizeof(_Words))[start + 3 * word :]
    return Struct(f"{start}xN{word}xN{rest.index(Struct('L').pack(get_ident()))}xL")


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
