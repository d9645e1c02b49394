"""Calls into native libraries, which an engine needs where its Python API stops short."""

import ctypes
import os
import sys
from collections.abc import Callable, Mapping
from functools import cache
from itertools import count, takewhile
from typing import Any

_BACKING_STORE = 64
_NOT_USEFUL, _WHEN_MAPPED = 0, 1


def native_function(library: str, name: str) -> Callable[..., int]:
    """A C function that takes and returns integers. `library` may also be one that links to it."""
    return ctypes.CDLL(library)[name]


def string_array(text: bytes, character: Any) -> Any:
    """A `char **` that holds one string, for a binding whose `char` is the ctypes type `character`."""
    return ctypes.cast(ctypes.pointer(ctypes.c_char_p(text)), ctypes.POINTER(ctypes.POINTER(character)))


def inherited_environment() -> Mapping[Any, Any]:
    """What a child gets by default. `os.environ` lacks what `os.putenv` and native code have set."""
    try:
        environ = ctypes.POINTER(ctypes.c_char_p).in_dll(ctypes.pythonapi, "environ")
        entries = takewhile(lambda entry: entry is not None, map(environ.__getitem__, count()))
        return {name: value for name, _, value in (entry.partition(b"=") for entry in entries) if name}
    except ValueError:  # Windows has no such symbol
        return os.environ


def is_same_object(one: int, other: int) -> bool:
    """On Windows: whether one descriptor is a copy of the other."""
    if sys.platform != "win32":
        raise NotImplementedError
    import msvcrt

    try:
        handles = [ctypes.c_void_p(msvcrt.get_osfhandle(each)) for each in (one, other)]
    except OSError:
        return False
    return bool(_compare_handles()(*handles))


@cache
def _compare_handles() -> Callable[..., int]:
    return native_function("kernelbase", "CompareObjectHandles")


def keep_picture(window: int) -> Callable[[], None]:
    """An X server with no compositor forgets a covered window, unless it is asked. Returns what undoes it."""
    _set_backing_store(window, _WHEN_MAPPED)
    return lambda: _set_backing_store(window, _NOT_USEFUL)


def _set_backing_store(window: int, value: int) -> None:
    # Through XCB, where a window that has gone is an answer; Xlib would end the process.
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    values = ctypes.byref(ctypes.c_uint32(value))
    request = xcb.xcb_change_window_attributes_checked(connection, window, _BACKING_STORE, values)
    xcb.xcb_request_check(connection, request)
    xcb.xcb_disconnect(connection)
