"""Stands between GLFW and raylib, where all input passes as calls of a few functions.

An event is such a call as plain data: its name, and then its arguments without the window.
A callback that the game gives to GLFW takes the place of raylib's, behind ours.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

from ..kit import CffiLibrary, EngineServices, as_game, explain
from .frames import Call

Event = tuple[Any, ...]
KEY, CHAR, BUTTON, MOVE, SCROLL = "Key", "Char", "MouseButton", "CursorPos", "Scroll"
ENTER, DROP, FOCUS, RESIZE = "CursorEnter", "Drop", "WindowFocus", "FramebufferSize"
INPUT = KEY, CHAR, BUTTON, MOVE, SCROLL, ENTER, DROP
TYPED = CHAR, "CharMods"
_OF_A_WINDOW = (
    *(*INPUT, FOCUS, RESIZE, "CharMods", "WindowPos", "WindowSize", "WindowClose", "WindowRefresh"),
    *("WindowIconify", "WindowMaximize", "WindowContentScale"),
)
_OF_NO_WINDOW = "Joystick", "Monitor", "Error"
_RUNS_IN_A_STOP = "the function that the game has given to `glfwSet{}Callback` may run in a stop too"
_ever_made: list[object] = []  # GLFW may be inside one as the debugger leaves


class Callbacks:
    def __init__(
        self, library: CffiLibrary, services: EngineServices, listener: Callable[[Event], object]
    ) -> None:
        self._rl, self._ffi, self._listener = library.plain, library.ffi, listener
        self.window: Any = None  # GLFW's, while it is open
        self._raylibs: dict[str, Any] = {}
        self._errors: list[BaseException] = []
        for name in (*_OF_A_WINDOW, *_OF_NO_WINDOW):
            library.wrap(services.patcher, f"glfwSet{name}Callback", partial(self._on_set, name))
        self._ours = cache(self._make)

    def step_in(self) -> None:
        self.window, self._raylibs = self._rl.glfwGetCurrentContext() or None, {}
        for name in (*INPUT, FOCUS, RESIZE) if self.window else ():
            self._step_before(name)

    def _step_before(self, name: str) -> None:
        self._raylibs[name] = getattr(self._rl, f"glfwSet{name}Callback")(self.window, self._ours(name))

    def _make(self, name: str) -> Any:
        ctype = f"GLFW{name.lower()}fun"
        _ever_made.append(ours := self._ffi.callback(ctype, partial(self._hear, name), onerror=self._keep))
        return ours

    def _on_set(self, name: str, set_callback: Call, /, *args: Any) -> Any:
        previous = set_callback(*args)
        if self.window and name in _OF_A_WINDOW and args[0] == self.window:
            previous = self._raylibs.get(name, previous)
            self._step_before(name)
        elif args[-1]:
            explain(_RUNS_IN_A_STOP.format(name))
        return previous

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
