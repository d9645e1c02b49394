"""Reaching into other threads: raising an exception there, and starting `sys.settrace`."""

import ctypes
import gc
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, compress
from threading import get_ident
from time import perf_counter, sleep
from types import FrameType
from typing import Any

from .objects import c_api

FirstEvent = Callable[[FrameType, str, Any], None]

EVENTS = {0: "call", 1: "exception", 2: "line", 3: "return", 7: "opcode"}
_State = ctypes.c_void_p
_TraceFunction = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.py_object, ctypes.py_object, ctypes.c_int, _State)

# Python's own, since the game gets stand-ins.
get_trace: Callable[[], Any] = sys.gettrace
_settrace, _settrace_all = sys.settrace, vars(sys).get("_settraceallthreads")
_set_native = c_api("PyEval_SetTrace", None, ctypes.c_void_p, ctypes.c_void_p)
_raise_in = c_api("PyThreadState_SetAsyncExc", ctypes.c_int, ctypes.c_ulong, ctypes.py_object)


class _Nothing(BaseException):
    pass


def raise_in_thread(ident: int, error: type[BaseException], test: Iterable[object] = (True,)) -> bool:
    """If `test` gives a true item. It does so in C, so that the thread cannot move on before the raise."""
    raised: list[int] = []
    raises: Iterator[object] = map(raised.append, map(_raise_in, compress([ident], test), [error]))
    if sys.version_info < (3, 12):
        # One flag serves all threads, and while it is up a traced thread spins at its next call. A thread
        # that is blocked would leave it up, so lower it by taking an exception ourselves.
        raises = chain(raises, map(_raise_in, [get_ident()], [_Nothing]))
    try:  # noqa: SIM105  (`suppress` is a call, at which this thread would spin)
        deque(raises, 0)
    except _Nothing:
        pass
    return any(raised)


def set_trace(function: Any) -> None:
    _insist(_settrace, function)


def set_profile(function: Any) -> None:
    _insist(sys.setprofile, function)


def _insist(install: Callable[[Any], None], function: Any) -> None:
    """3.11 refuses while any other thread is inside the same call."""
    for _ in range(100):
        try:
            return install(function)
        except RecursionError:
            raise
        except RuntimeError:
            sleep(0.001)
    return install(function)


def set_native_trace(function: int, argument: int) -> None:
    _set_native(function, argument)


def set_trace_everywhere(function: Any) -> None:
    """From 3.12."""
    assert _settrace_all
    _settrace_all(function)


def trace_threads(idents: set[int], first_event: FirstEvent) -> set[int]:
    """Send each thread's next event to `first_event`, which is to call `set_trace` there.

    On 3.11 it leaves out, and returns, those that have a trace function.
    """
    waiting, taken = set(idents), set[int]()
    if sys.version_info >= (3, 12):
        set_trace_everywhere(first_event)
    else:
        while waiting and not _walk_thread_states(waiting, taken, first_event):
            pass
    return taken


class _ThreadState(ctypes.Structure):
    """The start of 3.11's PyThreadState, which no patch release may change."""

    _fields_ = (
        *((name, _State) for name in ("prev", "next", "interp")),
        *((name, ctypes.c_int) for name in ("initialized", "static", "remaining", "limit", "headroom")),
        *((name, ctypes.c_int) for name in ("tracing", "tracing_what")),
        *((name, _State) for name in ("cframe", "c_profilefunc", "c_tracefunc")),
        *((f"pointer{number}", _State) for number in range(7)),
        ("gilstate_counter", ctypes.c_int),
        ("async_exc", _State),
        ("thread_id", ctypes.c_ulong),
    )


@_TraceFunction  # type: ignore[untyped-decorator]
def _on_first_event(first_event: FirstEvent, frame: FrameType, what: int, argument: int | None) -> int:
    value = ctypes.cast(argument, ctypes.py_object).value if argument else None
    if what in EVENTS:
        first_event(frame, EVENTS[what], value)
    return 0


def _walk_thread_states(waiting: set[int], taken: set[int], first_event: FirstEvent) -> bool:
    """False if it ran out of time.

    A thread that ends frees its state, so none may run during the walk. Nobody can take the GIL from us
    until one switch interval after we got it, so get it afresh and use at most half of that.
    """
    head = c_api("PyInterpreterState_ThreadHead", _State, _State)
    set_trace_of = c_api("_PyEval_SetTrace", ctypes.c_int, _State, _TraceFunction, ctypes.py_object)
    interpreter = c_api("PyInterpreterState_Get", _State)()
    interval, collecting = sys.getswitchinterval(), gc.isenabled()
    sys.setswitchinterval(max(interval, 0.005))
    gc.disable()
    try:
        sleep(0)
        deadline = perf_counter() + 0.0025
        address = head(interpreter)
        while address:
            if perf_counter() > deadline:
                return False
            state = _ThreadState.from_address(address)
            # Until its count is set, a new thread's state has its parent's id, and changes it with no GIL.
            if state.gilstate_counter and (ident := state.thread_id) in waiting:
                if state.c_tracefunc:
                    taken.add(ident)
                else:
                    set_trace_of(address, _on_first_event, first_event)
                waiting.remove(ident)
            address = state.next
        return True
    except RuntimeError:  # another thread is inside `sys.settrace`
        return False
    finally:
        sys.setswitchinterval(interval)
        if collecting:
            gc.enable()
