"""pyglet's windows during a stop: their events are held back, and what matters is told afterwards.

If the user leaves the window in a stop, they are away: the game keeps its focus and keys until they are back.
"""

import sys
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from ..kit import FUNCTION_KEYS, EngineServices, HeldInput, as_game, gate, keep_picture
from .controllers import Controllers
from .pointer import Pointer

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


class Windows:
    def __init__(self, services: EngineServices) -> None:
        self._services = services
        self._held: HeldInput[tuple[Any, tuple[Any, ...]]] = HeldInput()  # until the stop ends
        self._held_while_away: HeldInput[tuple[Any, tuple[Any, ...]]] = HeldInput()
        self._keys_down: set[tuple[int, int]] = set()  # by the window's id
        self._pointed: dict[int, tuple[float, float]] = {}  # in this stop, by the window's id
        self._pointer = Pointer(services)
        self._controllers = Controllers(services)
        self._restore = ExitStack()
        self._is_pumping = self._is_held = self._is_away = False
        services.after_import("pyglet.window", self._hook)
        services.after_import(
            "pyglet.app", lambda app: services.wrap(app.PlatformEventLoop, "step", self._on_step)
        )

    def _hook(self, module: Any) -> None:
        self._pointer.hook(module.Window)
        self._true_pump = module.Window.dispatch_events
        self._key_names = {getattr(module.key, name.upper()): name for name in FUNCTION_KEYS}
        self._services.wrap(module.BaseWindow, "dispatch_event", self.on_event)
        self._services.wrap(module.Window, "dispatch_events", self._on_pump)

    def on_event(self, dispatch: _Call, window: Any, *event: Any) -> Any:
        if gate.tape and not gate.is_in_door and not self._is_pumping:
            self._services.clock.wait_ends()
            return dispatch(window, *event)  # the game has made it up, and will in a replay too
        name = event[0]
        if name in _KEYS and (key := self._key_names.get(event[1])) and self._services.takes_key(key):
            if name == "on_key_press":
                self._services.key_pressed(key)
            return None
        if self._is_pumping or (self._is_away and name in _TOGGLES):
            return self._hold_back(window, event)
        if name in _MOTIONS and self._pointer.is_free:
            return None
        self._services.clock.wait_ends()
        if name in _TOGGLES:
            self._tell_held()  # a release must not overtake its press
            self._follow_keys(window, event)
        if name in _KEYS and hasattr(window, "pressed_keys"):
            return _dispatch_key(dispatch, window, event)
        return dispatch(window, *event)

    def tell_later(self, window: Any, event: tuple[Any, ...]) -> None:
        self._held.keep((window, event))

    def _on_pump(self, pump: _Call, window: Any) -> None:
        self._settle()
        self._tell_held()
        pump(window)

    def _on_step(self, step: _Call, /, *args: Any, **kwargs: Any) -> Any:
        self._services.between_ticks()
        self._settle()
        self._tell_held()
        if self._controllers.is_behind and not self._is_held:
            return self._services.clock.waiting(self._controllers.catch_up, partial(step, args[0]))
        return self._services.clock.waiting(step, *args, **kwargs)

    def _settle(self) -> None:
        """Give the game the pointer once it runs freely."""
        if self._pointer.is_free and not self._is_held:
            self._is_away &= self._services.has_host
            if not self._is_away and not self._services.is_stepping():
                self._pointer.give_back()
                self.idle()  # drops the motion that this has caused
                self._is_away = False

    def _tell_held(self) -> None:
        if (self._held or self._held_while_away) and not self._is_held:
            for window, event in self._held.take() + ([] if self._is_away else self._held_while_away.take()):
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
            self._is_away = name == "on_deactivate"
        if name == "on_deactivate":  # their releases will go to another window
            for symbol in [symbol for owner, symbol in self._keys_down if owner == id(window)]:
                getattr(window, "pressed_keys", set()).discard(symbol)
                self._hold_back(window, ("on_key_release", symbol, 0))
        if name in _TOGGLES:
            down, button = _TOGGLES[name]
            self._follow_keys(window, event)
            self._held_while_away.toggle((id(window), down, event[button]), name == down, (window, event))
        elif name not in _DROPPED:
            self._held.keep_last((id(window), name), (window, event))

    def _follow_pointer(self, window: Any, event: tuple[Any, ...]) -> None:
        name, module = event[0], sys.modules["pyglet.window"]
        if name == "on_mouse_leave":
            self._pointed.pop(id(window), None)
        elif name.startswith("on_mouse_"):
            place = self._pointed[id(window)] = event[1], window.height - event[2]
            if name == "on_mouse_release" and self._is_held and event[3] == module.mouse.LEFT:
                keys = module.key.MOD_CTRL | module.key.MOD_SHIFT | module.key.MOD_COMMAND
                self._services.clicked(*place, bool(event[4] & keys))

    def pointer_in(self, window: Any) -> tuple[float, float] | None:
        if id(window) not in self._pointed and window._mouse_in_window:  # it has not moved in this stop
            return window._mouse_x, window.height - window._mouse_y
        return self._pointed.get(id(window))

    def hold(self) -> None:
        self._is_held = self._controllers.is_behind = True
        self._pointed.clear()
        self._pointer.free(open_windows())
        for window in open_windows():
            if hasattr(window, "_x_display"):
                self._restore.callback(keep_picture(window._window))
        self.idle()

    def idle(self) -> None:
        for window in open_windows():
            if hasattr(window, "_x_display"):
                sys.modules["pyglet.window.xlib"].xlib.XSync(window._x_display, False)
            # Events that were queued before the stop would go straight to the game's handlers.
            before = window._event_queue, window._allow_dispatch_event
            window._event_queue, self._is_pumping = deque(), True
            try:
                with self._controllers.holding():  # on macOS the same pump reads them
                    self._true_pump(window)
            finally:
                before[0].extend(window._event_queue)
                (window._event_queue, window._allow_dispatch_event), self._is_pumping = before, False

    def release(self) -> None:
        try:
            self._restore.close()
            self.idle()
        finally:
            self._is_held = False
        self._settle()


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
