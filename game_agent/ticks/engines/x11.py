"""Other desktops keep a window's picture. An X server without a compositor has to be asked."""

import ctypes
from collections.abc import Callable

_BACKING_STORE = 64
_NOT_USEFUL, _WHEN_MAPPED = 0, 1


def keep_picture(window: int) -> Callable[[], None]:
    """Returns what undoes it."""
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
