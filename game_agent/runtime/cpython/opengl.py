"""OpenGL, for an engine that has no binding of its own."""

import ctypes
import sys
from contextlib import ExitStack
from ctypes import c_float, c_int, c_void_p
from functools import partial
from typing import Any

_TYPES: dict[str, Any] = {"i": c_int, "f": c_float, "p": c_void_p}
_RGBA, _BYTES = 0x1908, 0x1401
_PACKING = {0x0D02: 0, 0x0D03: 0, 0x0D04: 0, 0x0D05: 4}  # row length, rows and pixels to skip, alignment
_BINDINGS = (  # the function, its target, and the name of what is bound there
    ("glBindFramebuffer", 0x8CA8, 0x8CAA),  # for reading
    ("glBindBuffer", 0x88EB, 0x88ED),  # for packing pixels
)


def opengl_function(library: str, finder: str, name: str, arguments: str) -> Any:
    """`finder` is the library's function that gives one of OpenGL's. Each of `arguments` is i, f or p."""
    find = ctypes.CDLL(library)[finder]
    find.restype = c_void_p
    prototype = ctypes.CFUNCTYPE
    if sys.platform == "win32":
        prototype = ctypes.WINFUNCTYPE
    if not (address := find(name.encode())):
        raise OSError(f"this OpenGL has no {name}")
    return prototype(None, *map(_TYPES.__getitem__, arguments))(address)


def read_back_buffer(library: str, finder: str, width: int, height: int) -> bytes:
    """RGBA, with the bottom row first."""
    function = partial(opengl_function, library, finder)
    get = function("glGetIntegerv", "ip")
    pixels = ctypes.create_string_buffer(4 * width * height)
    with ExitStack() as restore:

        def change(name: str, target: int, state: int, value: int) -> None:
            before = c_int()
            get(state, ctypes.byref(before))
            if before.value != value:
                setter = function(name, "ii")
                restore.callback(setter, target, before.value)
                setter(target, value)

        for binding in _BINDINGS:
            change(*binding, 0)
        for state, value in _PACKING.items():
            change("glPixelStorei", state, state, value)
        function("glReadPixels", "iiiiiip")(0, 0, width, height, _RGBA, _BYTES, pixels)
    return pixels.raw
