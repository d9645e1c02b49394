"""A real X server with a window manager, a hand on its mouse and keys, and a client that looks on."""

import ctypes
import os
import subprocess
import time
from contextlib import suppress
from ctypes import POINTER, byref, c_int, c_long, c_short, c_uint, c_ulong, c_ushort, c_void_p

from .host import PATIENCE
from .needs import need_program

_CLIENT_MESSAGE, _SUBSTRUCTURE_NOTIFY, _ASYNC, _Z_PIXMAP = 33, 1 << 19, 1, 2


class _ClientMessage(ctypes.Structure):
    _fields_ = (
        *[("type", c_int), ("serial", c_ulong), ("sent", c_int), ("display", c_void_p), ("window", c_ulong)],
        *[("message_type", c_ulong), ("format", c_int), ("data", c_long * 24)],
    )


class _CursorImage(ctypes.Structure):
    _fields_ = (
        ("place", c_short * 2),
        ("size", c_ushort * 4),
        ("serial", c_ulong),
        ("pixels", POINTER(c_ulong)),
    )


class _Image(ctypes.Structure):
    _fields_ = (("layout", c_int * 4), ("data", c_void_p))


def eventually(condition, what):
    """For what nobody announces, such as the state of an X server."""
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, f"waited in vain until {what}"
        time.sleep(0.02)
    return found


class Screen:
    def __init__(self, depth=24):
        programs = [need_program(name) for name in ("Xvfb", "openbox", "xdotool")]
        quiet = {"stderr": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        server = [
            programs[0],
            "-displayfd",
            "1",
            "-screen",
            "0",
            f"1400x900x{depth}",
            "-nolisten",
            "tcp",
            "-noreset",
        ]
        self._processes = [subprocess.Popen(server, **quiet)]
        self.env = {"DISPLAY": f":{int(self._processes[0].stdout.readline())}", "SDL_VIDEODRIVER": "x11"}
        manager = [programs[1], "--sm-disable", "--startup", "echo ready"]
        self._processes.append(subprocess.Popen(manager, env=os.environ | self.env, **quiet))
        while self._processes[1].stdout.readline() not in (b"ready\n", b""):
            pass
        self._x, self._fixes = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXfixes.so.3")
        self._x.XOpenDisplay.restype = c_void_p
        self._x.XGetImage.restype = POINTER(_Image)
        self._fixes.XFixesGetCursorImage.restype = POINTER(_CursorImage)
        self._display = c_void_p(self._x.XOpenDisplay(self.env["DISPLAY"].encode()))
        self._root = c_ulong(self._x.XDefaultRootWindow(self._display))

    def close(self):
        self._x.XCloseDisplay(self._display)
        for process in reversed(self._processes):
            while process.poll() is None:  # each sleeps through a signal that comes just before its `poll`
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
            process.stdout.close()

    def do(self, *words):
        """Runs xdotool."""
        command = ["xdotool", *map(str, words)]
        return subprocess.run(
            command, env=os.environ | self.env, capture_output=True, text=True, timeout=PATIENCE, check=False
        ).stdout

    def stop_repeating(self):
        """A key then types once, however long a busy machine keeps it down."""
        self._x.XAutoRepeatOff(self._display)
        self._x.XSync(self._display, 0)

    def window(self):
        """The game's, once it has the focus."""
        return int(eventually(lambda: self.do("getactivewindow"), "a window has the focus"))

    def open_terminal(self):
        """Another window, which takes the focus and the pointer."""
        area = 1100, 700, 200, 100
        window = self._x.XCreateSimpleWindow(self._display, self._root, *area, 0, c_ulong(0), c_ulong(0))
        self._x.XMapWindow(self._display, c_ulong(window))
        self._x.XSync(self._display, 0)
        self.activate(window)
        self.do("mousemove", 1390, 890)

    def activate(self, window):
        eventually(lambda: self.do("windowactivate", window) or self.window() == window, "it has the focus")

    @property
    def pointer(self):
        return self.do("getmouselocation").split()[:2]

    def point_at(self, x, y):
        left, top = self._corner()
        self.do("mousemove", left + x, top + y)

    def window_box(self):
        """Its left, top, right and bottom on the screen."""
        left, top = self._corner()
        width, height = map(int, self.do("getwindowgeometry", self.window()).split()[-1].split("x"))
        return left, top, left + width, top + height

    def _corner(self):
        x, y, window = c_int(), c_int(), c_ulong(self.window())
        self._x.XTranslateCoordinates(
            self._display, window, self._root, 0, 0, byref(x), byref(y), byref(c_ulong())
        )
        return x.value, y.value

    @property
    def is_pointer_free(self):
        """Whether another program could have it."""
        self._x.XGrabServer(self._display)  # or a game that asked for it during this trial would be refused
        status = self._x.XGrabPointer(self._display, self._root, 0, 0, _ASYNC, _ASYNC, *[c_ulong(0)] * 3)
        self._x.XUngrabPointer(self._display, c_ulong(0))
        self._x.XUngrabServer(self._display)
        self._x.XSync(self._display, 0)
        return status == 0

    @property
    def is_pointer_shown(self):
        cursor = self._fixes.XFixesGetCursorImage(self._display).contents
        return any(pixel & 0xFF000000 for pixel in cursor.pixels[: cursor.size[0] * cursor.size[1]])

    def pixels(self, x, y, width, height):
        """Rows of (red, green, blue), as the user sees that part of the window."""
        left, top = self._corner()
        area = left + x, top + y, c_uint(width), c_uint(height)
        image = self._x.XGetImage(self._display, self._root, *area, c_ulong(0xFFFFFF), _Z_PIXMAP)
        data = ctypes.string_at(image.contents.data, 4 * width * height)
        flat = list(zip(data[2::4], data[1::4], data[0::4], strict=True))
        return [flat[row * width : (row + 1) * width] for row in range(height)]

    def ask_to_close(self):
        self._send("WM_DELETE_WINDOW")

    def ping(self):
        """Returns once the window has answered, as a desktop waits before it calls one unresponsive."""
        self._x.XSelectInput(self._display, self._root, c_long(_SUBSTRUCTURE_NOTIFY))
        atom, reply = self._send("_NET_WM_PING"), _ClientMessage()

        def has_answered():
            return (
                self._x.XCheckTypedEvent(self._display, _CLIENT_MESSAGE, byref(reply))
                and reply.data[0] == atom
            )

        eventually(has_answered, "the window answers")

    def _send(self, protocol):
        kind, atom = (
            self._x.XInternAtom(self._display, name.encode(), 0) for name in ("WM_PROTOCOLS", protocol)
        )
        window = self.window()
        event = _ClientMessage(_CLIENT_MESSAGE, window=window, message_type=kind, format=32)
        event.data[0], event.data[2] = atom, window
        self._x.XSendEvent(self._display, c_ulong(window), 0, c_long(0), byref(event))
        self._x.XSync(self._display, 0)
        return atom
