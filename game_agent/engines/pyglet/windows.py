"""pyglet's windows during a stop: their events are held back, and what matters is told afterwards."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import FUNCTION_KEYS, EngineServices, StoppedWindow, as_game, gate, keep_picture
from .controllers import Controllers
from .pointer import Pointer
from .pump import is_x11, pump_quietly

_Call = Callable[..., Any]
_KEYS = ("on_key_press", "on_key_release")
_MOTIONS = ("on_mouse_motion", "on_mouse_drag")
_DROPPED = (*_MOTIONS, "on_mouse_scroll", "on_text", "on_text_motion", "on_text_motion_select")
_PAIRS = (  # down, up, and which part of the event names the button
    ("on_key_press", "on_key_release", slice(1, 2)),
    ("on_mouse_press", "on_mouse_release", slice(3, 4)),
    ("on_activate", "on_deactivate", slice(0)),
    ("on_mouse_enter", "on_mouse_leave", slice(0)),
    ("on_show", "on_hide", slice(0)),
)
_TOGGLES = {name: (down, button) for down, up, button in _PAIRS for name in (down, up)}


def open_windows() -> list[Any]:
    app = sys.modules.get("pyglet.app")
    return [window for window in app.windows if window.context] if app else []


class Windows(StoppedWindow[tuple[Any, tuple[Any, ...]]]):
    def __init__(self, services: EngineServices) -> None:
        super().__init__(services)
        self._keys_down: set[tuple[int, int]] = set()  # by the window's id
        self._pointed: dict[int, tuple[float, float]] = {}  # in this stop, by the window's id
        self._pointer = Pointer(services)
        self._controllers = Controllers(services)
        self._is_pumping = False
        services.after_import("pyglet.window", self._hook)
        services.after_import("pyglet.app", self._hook_loop)

    def _hook(self, module: Any) -> None:
        self._pointer.hook(module.Window)
        self._true_pump = module.Window.dispatch_events
        self._key_names = {getattr(module.key, name.upper()): name for name in FUNCTION_KEYS}
        self.services.wrap(module.BaseWindow, "dispatch_event", self.on_event)
        self.services.wrap(module.Window, "dispatch_events", self._on_pump)

    def _hook_loop(self, app: Any) -> None:
        self.services.wrap(app.PlatformEventLoop, "step", self._on_step)
        if hasattr(app.PlatformEventLoop, "nsapp_step"):
            self.services.wrap(app.PlatformEventLoop, "nsapp_step", self._on_native_turn)

    def on_event(self, dispatch: _Call, window: Any, *event: Any) -> Any:
        if gate.tape and not gate.is_in_door and not self._is_pumping:
            self.services.clock.wait_ends()
            return dispatch(window, *event)  # the game has made it up, and will in a replay too
        name = event[0]
        if name in _KEYS and (key := self._key_names.get(event[1])) and self.services.takes_key(key):
            if name == "on_key_press":
                self.services.key_pressed(key)
            return None
        if self._is_pumping or (self.is_away and name in _TOGGLES):
            return self._hold_back(window, event)
        if name in _MOTIONS and self._pointer.is_free:
            return None
        self.services.clock.wait_ends()
        if name in _TOGGLES:
            self._tell_held()  # a release must not overtake its press
            self._follow_keys(window, event)
        if name in _KEYS and _notes_keys(window):
            return _dispatch_key(dispatch, window, event)
        return dispatch(window, *event)

    def tell_later(self, window: Any, event: tuple[Any, ...]) -> None:
        self.held.keep((window, event))

    def _on_pump(self, pump: _Call, window: Any) -> None:
        self.settle()
        self._tell_held()
        pump(window)

    def _on_step(self, step: _Call, /, *args: Any, **kwargs: Any) -> Any:
        self._between_ticks()
        if self._controllers.is_behind and not self.is_stopped:
            return self.services.clock.waiting(self._controllers.catch_up, partial(step, args[0]))
        return self.services.clock.waiting(step, *args, **kwargs)

    def _on_native_turn(self, turn: _Call, loop: Any) -> None:
        """pyglet's alternate loop never steps: macOS does the waiting, and calls it from a timer."""
        self.services.clock.wait_ends()
        self._between_ticks()
        turn(loop)
        self.services.clock.wait_begins()

    def _between_ticks(self) -> None:
        self.services.between_ticks()
        self.settle()
        self._tell_held()

    def settle(self) -> None:
        if self._pointer.is_free and self.runs_freely():
            self._pointer.give_back()
            self.pump()  # drops the motion that this has caused
            self.is_away = False

    def _tell_held(self) -> None:
        if (self.held or self.held_while_away) and not self.is_stopped:
            for window, event in self.take_held():
                if window.context:
                    as_game(window.dispatch_event, *event)

    def _follow_keys(self, window: Any, event: tuple[Any, ...]) -> None:
        if event[0] == "on_key_press":
            self._keys_down.add((id(window), event[1]))
        elif event[0] == "on_key_release":
            self._keys_down.discard((id(window), event[1]))
        elif event[0] == "on_deactivate":
            self._keys_down.clear()

    def _hold_back(self, window: Any, event: tuple[Any, ...]) -> None:
        name = event[0]
        self._follow_pointer(window, event)
        if name in ("on_activate", "on_deactivate"):
            self.is_away = name == "on_deactivate"
        if name == "on_deactivate":  # their releases will go to another window
            for symbol in [symbol for owner, symbol in self._keys_down if owner == id(window)]:
                if _notes_keys(window):
                    window.pressed_keys.discard(symbol)
                self._hold_back(window, ("on_key_release", symbol, 0))
        if name in _TOGGLES:
            down, button = _TOGGLES[name]
            self._follow_keys(window, event)
            self.held_while_away.toggle((id(window), down, event[button]), name == down, (window, event))
        elif name not in _DROPPED:
            self.held.keep_last((id(window), name), (window, event))

    def _follow_pointer(self, window: Any, event: tuple[Any, ...]) -> None:
        name, module = event[0], sys.modules["pyglet.window"]
        if name == "on_mouse_leave":
            self._pointed.pop(id(window), None)
        elif name.startswith("on_mouse_"):
            place = self._pointed[id(window)] = event[1], window.height - event[2]
            if name == "on_mouse_release" and self.is_stopped and event[3] == module.mouse.LEFT:
                keys = module.key.MOD_CTRL | module.key.MOD_SHIFT | module.key.MOD_COMMAND
                self.services.clicked(*place, bool(event[4] & keys))

    def pointer_in(self, window: Any) -> tuple[float, float] | None:
        if id(window) not in self._pointed and window._mouse_in_window:  # it has not moved in this stop
            scale = getattr(window, "_mouse_scale", 1)  # Windows's is in the screen's pixels
            return window._mouse_x / scale, window.height - window._mouse_y / scale
        return self._pointed.get(id(window))

    def free(self) -> None:
        self._controllers.is_behind = True
        self._pointed.clear()
        self._pointer.free(open_windows())
        for window in open_windows():
            if is_x11(window):
                self.restore.callback(keep_picture(window._window))
            if getattr(window, "_display_link", None):  # whose time steps are macOS's own
                window._display_link_last_timestamp = None

    def pump(self) -> None:
        if not (windows := open_windows()):
            return
        self._is_pumping = True
        try:
            with self._controllers.holding():  # on macOS the same pump reads them
                pump_quietly(windows, self._true_pump)
        finally:
            self._is_pumping = False
        if self._pointer.is_free:  # pyglet hides or takes it again as it enters a window
            self._pointer.free(windows)


def _notes_keys(window: Any) -> bool:
    """Only on X11 is `pressed_keys` pyglet's. It is also a likely name for something of the game's own."""
    return is_x11(window) and hasattr(window, "pressed_keys")


def _dispatch_key(dispatch: _Call, window: Any, event: tuple[Any, ...]) -> Any:
    """On X11 pyglet notes a key only after its handler, so a stop in there would mistake its repeats."""
    keys, symbol = window.pressed_keys, event[1]
    if event[0] == "on_key_release":
        keys.discard(symbol)
    elif symbol not in keys:
        keys.add(symbol)
        try:
            return dispatch(window, *event)
        finally:
            keys.discard(symbol)  # pyglet adds it next, unless the game made the event up
    return dispatch(window, *event)
