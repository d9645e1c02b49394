"""A real X server with a window manager, a hand on its mouse and keys, and a client that looks on."""

import ctypes
import os
import random
import signal
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from ctypes import POINTER, byref, c_int, c_long, c_short, c_uint, c_ulong, c_ushort, c_void_p

from .host import PATIENCE
from .needs import need_program

_KEY_PRESS, _CLIENT_MESSAGE, _SUBSTRUCTURE_NOTIFY, _ASYNC, _Z_PIXMAP = 2, 33, 1 << 19, 1, 2


class _ClientMessage(ctypes.Structure):
    _fields_ = (
        *[("type", c_int), ("serial", c_ulong), ("sent", c_int), ("display", c_void_p), ("window", c_ulong)],
        *[("message_type", c_ulong), ("format", c_int), ("data", c_long * 24)],
    )


class _KeyEvent(ctypes.Structure):
    _fields_ = (
        *_ClientMessage._fields_[:5],
        *[("root", c_ulong), ("child", c_ulong), ("time", c_ulong), ("places", c_int * 4)],
        *[("state", c_uint), ("keycode", c_uint), ("rest", c_long * 24)],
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


class BareScreen:
    """With no window manager, a window is at once where and as its game has asked for it."""

    def __init__(self, depth=24):
        self._processes = []
        options = "-displayfd", "1", "-screen", "0", f"1400x900x{depth}", "-nolisten", "tcp", "-noreset"
        # Never the first that is free: Panda3D takes :0 where it is given none, and a number would be reused.
        names = (f":{number}" for number in random.SystemRandom().sample(range(1000, 50_000), 10))
        name = next(each for each in names if self._start("Xvfb", each, *options).readline())
        self.env = {"DISPLAY": name, "SDL_VIDEODRIVER": "x11"}

    def _start(self, name, *arguments, env=None):
        quiet = {"stderr": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        self._processes.append(subprocess.Popen([need_program(name), *arguments], env=env, **quiet))
        return self._processes[-1].stdout

    def close(self):
        for process in reversed(self._processes):
            while process.poll() is None:  # each sleeps through a signal that comes just before its `poll`
                process.terminate()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
            process.stdout.close()


class Screen(BareScreen):
    """The window manager may take any time to frame, move or focus a window, and to pass on a click.

    So each method here waits for it, and a game that needs none of that belongs on a `BareScreen`.
    """

    def __init__(self):
        for name in ("openbox", "xdotool"):
            need_program(name)
        super().__init__()
        manager = self._start("openbox", "--sm-disable", "--startup", "echo ready", env=os.environ | self.env)
        assert b"ready\n" in manager
        self._x, self._fixes = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXfixes.so.3")
        self._x.XOpenDisplay.restype = c_void_p
        self._x.XGetImage.restype = POINTER(_Image)
        self._fixes.XFixesGetCursorImage.restype = POINTER(_CursorImage)
        self._display = c_void_p(self._x.XOpenDisplay(self.env["DISPLAY"].encode()))
        self._root = c_ulong(self._x.XDefaultRootWindow(self._display))
        self._probe = self._new_window(0, 0, 1, 1)  # never shown

    @contextmanager
    def slow_manager(self):
        """As on a busy desktop, it takes some frames' time to answer."""
        manager, is_over = self._processes[-1], threading.Event()

        def hold_back():
            while not is_over.wait(0.001):
                manager.send_signal(signal.SIGSTOP)
                is_over.wait(0.05)
                manager.send_signal(signal.SIGCONT)

        (thread := threading.Thread(target=hold_back)).start()
        try:
            yield
        finally:
            is_over.set()
            thread.join()

    def close(self):
        self._x.XCloseDisplay(self._display)
        super().close()

    def _new_window(self, *area):
        black = c_ulong(0)
        return c_ulong(self._x.XCreateSimpleWindow(self._display, self._root, *area, 0, black, black))

    def _size(self, window):
        width, height, unused = c_uint(), c_uint(), byref(c_ulong())
        self._x.XGetGeometry(self._display, window, *[unused] * 3, byref(width), byref(height), *[unused] * 2)
        return width.value, height.value

    def _wait_for_manager(self):
        """It takes requests in order. The second is behind what it has caused itself, such as a new focus."""
        for size in ((2, 2), (1, 1)):
            self._x.XResizeWindow(self._display, self._probe, *size)
            eventually(lambda size=size: self._size(self._probe) == size, "the window manager has caught up")

    def do(self, *words):
        """Runs xdotool. What comes of that has then been sent to the game."""
        command = ["xdotool", *map(str, words)]
        done = subprocess.run(
            command, env=os.environ | self.env, capture_output=True, text=True, timeout=PATIENCE, check=False
        )
        self._wait_for_manager()
        return done.stdout

    def set_repeating(self, is_on):
        """Off, a key types once, however long a busy machine keeps it down."""
        (self._x.XAutoRepeatOn if is_on else self._x.XAutoRepeatOff)(self._display)
        self._x.XSync(self._display, 0)

    def repeat(self, letter):
        """Once, as a held key does. The server drops xdotool's press of a key that is down."""
        code = self._x.XKeysymToKeycode(self._display, c_ulong(ord(letter))) & 0xFF
        self._post(_KeyEvent(_KEY_PRESS, window=self.window(), keycode=code))

    def window(self):
        """The game's, once it has the focus. It must have drawn, since SDL replaces its first window."""
        self._wait_for_manager()  # which may yet name one that has gone
        return int(eventually(lambda: self.do("getactivewindow"), "a window has the focus"))

    def open_terminal(self):
        """Another window, which takes the focus and the pointer."""
        window = self._new_window(1100, 700, 200, 100)
        self._x.XMapWindow(self._display, window)
        self._x.XSync(self._display, 0)
        self.activate(window.value)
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
        width, height = self._size(c_ulong(self.window()))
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
        self._post(event)
        return atom

    def _post(self, event):
        self._x.XSendEvent(self._display, c_ulong(event.window), 0, c_long(0), byref(event))
        self._x.XSync(self._display, 0)
