"""Stands between GLFW and raylib, where all input passes as calls of a few functions.

An event is such a call as plain data: its name, and then its arguments without the window.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import CffiLibrary, as_game

Event = tuple[Any, ...]
KEY, CHAR, BUTTON, MOVE, SCROLL = "Key", "Char", "MouseButton", "CursorPos", "Scroll"
ENTER, DROP, FOCUS, RESIZE = "CursorEnter", "Drop", "WindowFocus", "FramebufferSize"
INPUT = KEY, CHAR, BUTTON, MOVE, SCROLL, ENTER, DROP
_ever_made: list[object] = []  # GLFW may be inside one as the debugger leaves


class Callbacks:
    def __init__(self, library: CffiLibrary, listener: Callable[[Event], object]) -> None:
        self._rl, self._ffi, self._listener = library.plain, library.ffi, listener
        self.window: Any = None  # GLFW's, while it is open
        self._raylibs: dict[str, Any] = {}
        self._errors: list[BaseException] = []

    def step_in(self) -> None:
        window = self._rl.glfwGetCurrentContext()
        for name in (*INPUT, FOCUS, RESIZE) if window else ():
            ours = self._ffi.callback(f"GLFW{name.lower()}fun", partial(self._hear, name), onerror=self._keep)
            _ever_made.append(ours)
            self._raylibs[name] = getattr(self._rl, f"glfwSet{name}Callback")(window, ours)
        self.window = window or None

    def step_out(self) -> None:
        window, self.window = self.window, None
        for name, callback in self._raylibs.items() if window else ():
            getattr(self._rl, f"glfwSet{name}Callback")(window, callback)

    def tell_raylib(self, event: Event) -> None:
        name, *arguments = event
        if name == DROP:
            paths = [self._ffi.new("char[]", path) for path in arguments]
            arguments = [len(paths), self._ffi.new("char *[]", paths)]
        if self.window and (callback := self._raylibs[name]):
            callback(self.window, *arguments)

    def pass_on_error(self) -> None:
        """A signal's handler may have run in a callback, and what it raises cannot pass through C."""
        if self._errors:
            as_game(_raise, self._errors.pop())

    def _hear(self, name: str, window: object, *arguments: Any) -> None:
        if name == DROP:
            arguments = tuple(map(self._ffi.string, arguments[1][0 : arguments[0]]))
        self._listener((name, *arguments))

    def _keep(self, kind: object, error: BaseException, traceback: object) -> None:
        self._errors[:] = [error]


def _raise(error: BaseException) -> None:
    raise error
