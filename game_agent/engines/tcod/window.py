"""SDL's windows in a stop: the pointer is free, though the game is told what it last set."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import Canvas, CffiLibrary, DesktopCanvas, EngineServices, address_in, gate, keep_picture
from .frames import Call

_GRABS = "RelativeMouseMode", "MouseGrab", "KeyboardGrab"
_FLAGS = "INPUT_FOCUS", "MOUSE_FOCUS", "MOUSE_GRABBED", "KEYBOARD_GRABBED", "MOUSE_RELATIVE_MODE"


def open_windows(library: CffiLibrary) -> list[Any]:
    c = library.plain
    if not c.SDL_WasInit(c.SDL_INIT_VIDEO) or not (
        found := c.SDL_GetWindows(count := library.ffi.new("int *"))
    ):
        return []
    windows = list(found[0 : count[0]])
    c.SDL_free(found)
    return windows


class Window:
    def __init__(self, library: CffiLibrary, services: EngineServices) -> None:
        self._library, self._c = library, library.plain
        self.is_free = gate.is_catching_up
        self._grabs: dict[tuple[int, str], bool] = {}  # as the game has them, by a window's address
        self._shows_cursor = True
        self._flags: dict[int, int] = {}  # as they were when the stop began
        self._hidden_flags = sum(getattr(self._c, f"SDL_WINDOW_{name}") for name in _FLAGS)
        wrap = partial(library.wrap, services.patcher)
        for grab in _GRABS:
            wrap(f"SDL_SetWindow{grab}", partial(self._set_grab, grab))
            wrap(f"SDL_GetWindow{grab}", partial(self._get_grab, grab))
        wrap("SDL_ShowCursor", partial(self._show_cursor, True))
        wrap("SDL_HideCursor", partial(self._show_cursor, False))
        wrap("SDL_CursorVisible", lambda call: self._shows_cursor if self.is_free else call())
        wrap("SDL_WarpMouseInWindow", lambda call, *args: None if self.is_free else call(*args))
        wrap("SDL_GetWindowFlags", self._get_flags)

    def _set_grab(self, grab: str, call: Call, window: Any, is_on: bool) -> Any:
        if not (self.is_free and window):
            return call(window, is_on)
        self._grabs[address_in(window), grab] = bool(is_on)
        return True

    def _get_grab(self, grab: str, call: Call, window: Any) -> Any:
        return self._grabs.get((address_in(window), grab), call(window))

    def _show_cursor(self, is_shown: bool, call: Call) -> Any:
        self._shows_cursor = is_shown
        return self.is_free or call()

    def _get_flags(self, call: Call, window: Any) -> int:
        flags: int = call(window)
        return flags & ~self._hidden_flags | self._flags.get(address_in(window), flags) & self._hidden_flags

    def free(self) -> None:
        if self.is_free:
            return
        c, self.is_free, self._shows_cursor = self._c, True, self._c.SDL_CursorVisible()
        for window in open_windows(self._library):
            self._flags[address_in(window)] = c.SDL_GetWindowFlags(window)
            for grab in _GRABS:
                if getattr(c, f"SDL_GetWindow{grab}")(window):
                    self._grabs[address_in(window), grab] = True
                    getattr(c, f"SDL_SetWindow{grab}")(window, False)
        if not self._shows_cursor:
            c.SDL_ShowCursor()

    def give_back(self, drop_motion: Callable[[], object]) -> None:
        for window in open_windows(self._library):
            for grab in _GRABS:
                if self._grabs.get((address_in(window), grab)):
                    getattr(self._c, f"SDL_SetWindow{grab}")(window, True)
        if not self._shows_cursor:
            self._c.SDL_HideCursor()
        if self._grabs:
            drop_motion()
        self.is_free, self._grabs, self._flags = False, {}, {}

    def keep_pictures(self) -> list[Callable[[], None]]:
        return [keep_picture(it) for it in map(self._x11_window, open_windows(self._library)) if it]

    def _x11_window(self, window: Any) -> int:
        properties = self._c.SDL_GetWindowProperties(window)
        return int(self._c.SDL_GetNumberProperty(properties, b"SDL.window.x11.window", 0))

    def canvas(self) -> Canvas | None:
        c = self._c
        for window in open_windows(self._library)[-1:]:
            if handle := self._x11_window(window):
                return DesktopCanvas(handle, is_x11=True)
            properties = c.SDL_GetWindowProperties(window)
            if handle := c.SDL_GetPointerProperty(
                properties, b"SDL.window.win32.hwnd", self._library.ffi.NULL
            ):
                return DesktopCanvas(address_in(handle), is_x11=False)
        return None

    def pointer(self) -> tuple[float, float] | None:
        place = self._library.ffi.new("float[2]")
        self._c.SDL_GetMouseState(place, place + 1)
        return (place[0], place[1]) if self._c.SDL_GetMouseFocus() else None
