"""Reads and writes the pixels of a window on X11 and on Windows, past the library that has opened it.

Pixels are blue, green, red and a spare byte, with the top row first. A window that has gone is no error.
"""

import ctypes
import struct
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_int, c_uint32, c_void_p
from functools import cache
from typing import Any

_Z_PIXMAP, _ALL_PLANES = 2, 0xFFFFFFFF
_SUBWINDOW_MODE, _WITH_CHILDREN = 1 << 15, 1  # pyglet draws in a child of its window
_TRUE_COLOR_DEPTHS = (24, 32)
_REQUEST_BYTES = 200_000
_COPY = 0x00CC0020


class X11Window:
    """Each call has a connection of its own, so the game's hears nothing, and no descriptor stays open."""

    def __init__(self, handle: int) -> None:
        self._handle = c_uint32(handle)

    def size(self) -> tuple[int, int]:
        with _connection() as (xcb, link):
            return self._geometry(xcb, link)[1:]

    def read(self, width: int, height: int) -> bytes | None:
        """None where it is not on the screen, or has few colours."""
        with _connection() as (xcb, link):
            area = 0, 0, width, height
            asked = xcb.xcb_get_image(link, _Z_PIXMAP, self._handle, *area, c_uint32(_ALL_PLANES))
            reply = _take(xcb.xcb_get_image_reply(link, asked, None))
        is_usable = reply and reply[1] in _TRUE_COLOR_DEPTHS and len(reply) - 32 == 4 * width * height
        return reply[32:] if is_usable else None

    def write(self, width: int, height: int, pixels: bytes) -> None:
        with _connection() as (xcb, link):
            depth, pen = self._geometry(xcb, link)[0], c_uint32(xcb.xcb_generate_id(link))
            xcb.xcb_create_gc(
                link, pen, self._handle, _SUBWINDOW_MODE, ctypes.byref(c_uint32(_WITH_CHILDREN))
            )
            rows = max(_REQUEST_BYTES // (4 * width), 1)
            for top in range(0, height, rows):
                part = pixels[4 * width * top : 4 * width * (top + rows)]
                area = width, len(part) // (4 * width), 0, top
                xcb.xcb_put_image(link, _Z_PIXMAP, self._handle, pen, *area, 0, depth, len(part), part)
            self._geometry(xcb, link)  # its answer comes when all is drawn

    def _geometry(self, xcb: Any, link: c_void_p) -> tuple[int, int, int]:
        """Depth, width and height."""
        reply = _take(xcb.xcb_get_geometry_reply(link, xcb.xcb_get_geometry(link, self._handle), None))
        depth, width, height = struct.unpack_from("=xB14xHH", reply) if reply else (0, 0, 0)
        return depth, width, height


@cache
def _xcb() -> Any:
    xcb = ctypes.CDLL("libxcb.so.1")
    for function in (xcb.xcb_connect, xcb.xcb_get_image_reply, xcb.xcb_get_geometry_reply):
        function.restype = c_void_p
    return xcb


@contextmanager
def _connection() -> Iterator[tuple[Any, c_void_p]]:
    """One that has failed takes every call, and answers none."""
    link = c_void_p(_xcb().xcb_connect(None, None))
    try:
        yield _xcb(), link
    finally:
        _xcb().xcb_disconnect(link)


def _take(reply: int | None) -> bytes:
    """A reply has 32 bytes, and as many words more as it says."""
    if not reply:
        return b""
    try:
        return ctypes.string_at(reply, 32 + 4 * c_uint32.from_address(reply + 4).value)
    finally:
        _xcb().free(c_void_p(reply))


class Win32Window:
    def __init__(self, handle: int) -> None:
        if sys.platform != "win32":
            raise OSError("this is not Windows")
        self._handle: c_void_p = c_void_p(handle)
        self._user: Any = ctypes.WinDLL("user32")
        self._gdi: Any = ctypes.WinDLL("gdi32")
        gdi = self._gdi
        for function in (self._user.GetDC, gdi.CreateCompatibleDC, gdi.CreateDIBSection, gdi.SelectObject):
            function.restype = c_void_p

    def size(self) -> tuple[int, int]:
        edges = (c_int * 4)()
        self._user.GetClientRect(self._handle, edges)
        return edges[2], edges[3]

    def read(self, width: int, height: int) -> bytes | None:
        gdi, memory = self._gdi, c_void_p()
        with self._context() as window:
            copy = c_void_p(gdi.CreateCompatibleDC(window))
            header = _bitmap_header(width, height)
            bitmap = c_void_p(gdi.CreateDIBSection(window, header, 0, ctypes.byref(memory), None, 0))
            try:
                if not (window and copy and bitmap and gdi.SelectObject(copy, bitmap)):
                    return None
                if not gdi.BitBlt(copy, 0, 0, width, height, window, 0, 0, _COPY):
                    return None
                gdi.GdiFlush()
                return ctypes.string_at(memory, 4 * width * height)
            finally:
                gdi.DeleteDC(copy)
                gdi.DeleteObject(bitmap)

    def write(self, width: int, height: int, pixels: bytes) -> None:
        area, header = (0, 0, width, height), _bitmap_header(width, height)
        with self._context() as window:
            if window:
                self._gdi.StretchDIBits(window, *area, *area, pixels, header, 0, _COPY)

    @contextmanager
    def _context(self) -> Iterator[c_void_p]:
        context = c_void_p(self._user.GetDC(self._handle))
        try:
            yield context
        finally:
            self._user.ReleaseDC(self._handle, context)


def _bitmap_header(width: int, height: int) -> bytes:
    """A height below 0 puts the top row first."""
    return struct.pack("<IiiHH28x", 40, width, -height, 1, 32)
