"""raylib's window during a stop, and what raylib hears afterwards.

A stop pumps GLFW and not raylib, so the frame's keys stay as they are.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import (
    FUNCTION_KEYS,
    Canvas,
    CffiLibrary,
    DesktopCanvas,
    EngineServices,
    HeldInput,
    StoppedWindow,
    address_in,
    gate,
    keep_picture,
)
from .callbacks import BUTTON, DROP, ENTER, FOCUS, INPUT, KEY, MOVE, RESIZE, SCROLL, TYPED, Callbacks, Event
from .frames import Call, Frames

RELEASE, _PRESS, _REPEAT = range(3)
_FUNCTION_KEYS = dict(enumerate(FUNCTION_KEYS, 290))
_CURSOR, _NORMAL, _DISABLED = 0x33001, 0x34001, 0x34003
_FOCUSED, _HOVERED, _X11 = 0x20001, 0x2000B, 0x60004
_SCREENSHOT_KEY = 301
_WARPING = "EnableCursor", "DisableCursor"
_OF_DESKTOP = "[A-Z][a-z]+Window|(Set|Clear)Window.*|Toggle.*|EndDrawing|PollInputEvents"
_MODIFIERS = 0b1011  # shift, control and super


class Window(StoppedWindow[Event]):
    def __init__(self, library: CffiLibrary, services: EngineServices, frames: Frames) -> None:
        super().__init__(services)
        self._rl, self._ffi, self._frames = library.plain, library.ffi, frames
        self.callbacks = Callbacks(library, services, self._on_event)
        self.told: Callable[[Event], object] = lambda event: None
        self.due: list[Event] = []  # raylib tells a press from a held key only if it hears of it in its poll
        self._unheard: HeldInput[Event] = HeldInput()  # where the free pointer went, until the player uses it
        self._own_keys: list[str] = []
        self._is_pumping = False
        self._games_cursor: int | None = None  # its mode, while the pointer is free
        self._games_place = 0.0, 0.0
        self._last_change = ""  # of the cursor, by the function's name
        frames.opened.append(self._on_open)
        frames.closing.append(self.callbacks.step_out)
        frames.polled.append(self._after_poll)
        services.patcher.on_undo(self.callbacks.step_out)
        for name in ("ShowCursor", "HideCursor", *_WARPING):
            library.wrap(services.patcher, name, partial(self._on_cursor, name))
        library.wrap(services.patcher, "SetMousePosition", self._on_warp)
        services.keep_on_main_thread(library.functions, _OF_DESKTOP)
        if self._rl.IsWindowReady():
            self._on_open()

    def _on_open(self) -> None:
        self.due, self.held_while_away, self._unheard = [], HeldInput(), HeldInput()
        self.is_away, self._games_cursor, self._last_change = False, None, ""
        self.callbacks.step_in()
        if gate.is_catching_up:
            self._free_pointer()

    def tell(self, event: Event) -> None:
        if event[:2] == (KEY, _SCREENSHOT_KEY):  # raylib takes it before `EndDrawing` returns
            self._frames.remove_overlay()
        self.callbacks.tell_raylib(event)
        self.told(event)

    def _on_event(self, event: Event) -> None:
        name = event[0]
        if gate.is_replay:
            return
        if name == KEY and (key := _FUNCTION_KEYS.get(event[1])) and self.services.takes_key(key):
            self._own_keys += [key] * (event[3] == _PRESS)
        elif name in (MOVE, ENTER) and self._games_cursor:
            self._unheard.keep_last(name, event)
        elif name in INPUT and gate.is_catching_up:
            return
        elif self.is_stopped or (self.is_away and name != RESIZE):
            self._hold_back(event)
        else:
            if name in (MOVE, ENTER, BUTTON, SCROLL) and self._games_cursor != _DISABLED:
                self.due += self._unheard.take()
            self.due.append(event)
            if not self._is_pumping:
                self._tell_due()

    def _hold_back(self, event: Event) -> None:
        name = event[0]
        if name == KEY and event[3] != _REPEAT:
            self.held_while_away.toggle((KEY, event[1]), event[3] == _PRESS, event)
        elif name == BUTTON:
            self.held_while_away.toggle((BUTTON, event[1]), event[2] == _PRESS, event)
            if self.is_stopped and event[1:3] == (0, RELEASE):
                self.services.clicked(*self._place(), bool(event[3] & _MODIFIERS))
        elif name == FOCUS:
            self.held_while_away.toggle(FOCUS, bool(event[1]), event)
            self.is_away = not event[1]
        elif name == RESIZE:
            self.due[:] = [*(it for it in self.due if it[0] != RESIZE), event]
        elif name == DROP:
            self.held_while_away.keep(event)
        elif name not in (*INPUT, *TYPED):
            self.held_while_away.keep_last(name, event)

    def _tell_due(self) -> None:
        while self.due:
            self.tell(self.due.pop(0))

    def _poll_glfw(self) -> None:
        self._is_pumping = True
        try:
            self._rl.glfwPollEvents()
        finally:
            self._is_pumping = False

    def _report_keys(self) -> None:
        while self._own_keys:
            self.services.key_pressed(self._own_keys.pop(0))

    def _after_poll(self) -> None:
        if not self.callbacks.window and self._rl.IsWindowReady():  # we came on another thread
            self._on_open()
        if self._games_cursor and not self.is_stopped:
            self.settle()
        self._tell_due()
        self._report_keys()
        self.callbacks.pass_on_error()

    def settle(self) -> None:
        held = self.take_held()
        if self._games_cursor != _DISABLED and any(it[0] == BUTTON and it[2] == _PRESS for it in held):
            self.due += self._unheard.take()  # or it would be a press at the old place
        self.due += held
        if self.runs_freely():
            self._give_pointer_back()

    # In a stop.

    def is_open(self) -> bool:
        return bool(self.callbacks.window)

    def keep_unread(self) -> None:
        self._poll_glfw()
        self._own_keys.clear()

    def free(self) -> None:
        self._free_pointer()
        if handle := self._x11_window():
            self.restore.callback(keep_picture(handle))

    def pump(self) -> None:
        self._poll_glfw()
        self._report_keys()

    def pointer(self) -> tuple[float, float] | None:
        window = self.callbacks.window
        return self._place() if window and self._rl.glfwGetWindowAttrib(window, _HOVERED) else None

    def canvas(self) -> Canvas | None:
        if self.callbacks.window and sys.platform == "win32":
            return DesktopCanvas(address_in(self._rl.GetWindowHandle()), is_x11=False)
        return DesktopCanvas(handle, is_x11=True) if (handle := self._x11_window()) else None

    def _x11_window(self) -> int:
        is_x11 = self.callbacks.window and self._rl.glfwGetPlatform() == _X11
        return int(self._ffi.cast("unsigned long *", self._rl.GetWindowHandle())[0]) if is_x11 else 0

    # The pointer.

    def _place(self) -> tuple[float, float]:
        place = self._ffi.new("double[2]")
        self._rl.glfwGetCursorPos(self.callbacks.window, place, place + 1)
        return place[0], place[1]

    def _free_pointer(self) -> None:
        if not self._games_cursor:
            self._take_cursor()

    def _take_cursor(self) -> None:
        window = self.callbacks.window
        self._games_cursor, self._games_place = self._rl.glfwGetInputMode(window, _CURSOR), self._place()
        self._rl.glfwSetInputMode(window, _CURSOR, _NORMAL)

    def _give_pointer_back(self) -> None:
        rl, window, mode = self._rl, self.callbacks.window, self._games_cursor
        if mode == _DISABLED and self.services.has_host and not rl.glfwGetWindowAttrib(window, _FOCUSED):
            return  # GLFW would not take the place
        rl.glfwSetInputMode(window, _CURSOR, mode)
        if mode == _DISABLED:  # the place goes on from where the game last had it
            self._poll_glfw()
            self.due += [it for it in self._unheard.take() if it == (ENTER, 1)]
            rl.glfwSetCursorPos(window, *self._games_place)
        self._games_cursor = None

    def _on_cursor(self, name: str, change: Call) -> None:
        """A game may ask for the same in every frame, and must not move the user's pointer in a step."""
        rl, window = self._rl, self.callbacks.window
        is_news, self._last_change = name != self._last_change, name
        if not (self._games_cursor and window):
            change()
            return
        if is_news:
            users_place = self._place()
            change()
            self._take_cursor()
            if self._place() != users_place:
                rl.glfwSetCursorPos(window, *users_place)
        if name in _WARPING:
            self._on_warp(rl.SetMousePosition, rl.GetScreenWidth() // 2, rl.GetScreenHeight() // 2)

    def _on_warp(self, warp: Call, x: Any, y: Any) -> None:
        if self._games_cursor and type(x) is type(y) is int:
            self._games_place = x, y
            self.callbacks.tell_raylib((MOVE, x, y))
        else:
            warp(x, y)

    def take_over(self) -> None:
        """A retry has arrived, so the recorded player lets go."""
        rl = self._rl
        self.due += [(KEY, key, 0, RELEASE, 0) for key in range(1, 349) if rl.IsKeyDown(key)]
        self.due += [(BUTTON, button, RELEASE, 0) for button in range(7) if rl.IsMouseButtonDown(button)]

    def follow(self, event: Event) -> None:
        """One of a recording's."""
        if event[0] == MOVE:
            self._games_place = event[1:]
        self.tell(event)
