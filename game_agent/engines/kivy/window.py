"""Kivy's window during a stop: SDL's events are held back, and what matters is told afterwards."""

import inspect
from collections import deque
from functools import partial
from typing import Any

from ..kit import FUNCTION_KEYS, EngineServices, StoppedWindow, as_game, keep_picture
from .devices import Devices
from .sdl import NATIVE, PROVIDER, Call, desktop_handle, open_window, sdl_function

Event = tuple[Any, ...]
_F1, _CLICK_MODIFIERS = 0x4000003A, 0x0CC3  # shift, control and command
_PAIRS = (  # down, up, and which part of the event names the button
    ("keydown", "keyup", slice(3, 4)),
    ("mousebuttondown", "mousebuttonup", slice(3, 4)),
    ("joybuttondown", "joybuttonup", slice(1, 3)),
    ("windowfocuslost", "windowfocusgained", slice(0)),
    ("windowleave", "windowenter", slice(0)),
)
_TOGGLES = {name: (down, up, button) for down, up, button in _PAIRS for name in (down, up)}
_DROPPED = ("mouse", "finger", "text", "joyball")
_IF_FREE = {"grab_mouse": False, "_set_cursor_state": True}


class Window(StoppedWindow[Event]):
    def __init__(self, services: EngineServices) -> None:
        super().__init__(services)
        self._due: deque[Event] = deque()
        self._new_size: Event | None = None  # SDL tells of that through a filter
        self._endings: dict[object, Event] = {}  # for each button that the game takes to be down
        self._told_place: Event | None = None  # of the pointer
        self._true_place: Event | None = None
        self._wanted: dict[str, object] = {}  # of the pointer, by the game
        self._devices = Devices(services)
        self._is_free = self._is_pumping = False
        services.after_import(NATIVE, self._hook_native)
        services.after_import(PROVIDER, self._hook_provider)

    def _hook_native(self, module: Any) -> None:
        storage = module._WindowSDL2Storage
        self._true = {name: inspect.unwrap(getattr(storage, name)) for name in ("poll", *_IF_FREE)}
        self.services.wrap(storage, "poll", self._on_poll)
        for name in _IF_FREE:
            self.services.wrap(storage, name, partial(self._on_request, name))
        self.services.keep_on_main_thread(storage, "poll|set_.*|[a-z]+_window")

    def _hook_provider(self, module: Any) -> None:
        self.services.wrap(module.WindowSDL, "_event_filter", self._on_filter)
        if window := open_window():  # it was there before us
            window._win.set_event_filter(window._event_filter)
            is_grabbed = bool(sdl_function("SDL_GetGrabbedWindow")())
            self._wanted = {"grab_mouse": is_grabbed, "_set_cursor_state": window.show_cursor}

    # The running game.

    def _on_request(self, name: str, call: Call, storage: Any, value: object) -> None:
        self._wanted[name] = value
        if not self._is_free:
            call(storage, value)

    def _on_filter(self, plain: Call, window: Any, *event: Any) -> Any:
        if self._is_pumping and event[0] == "windowresized":
            self._new_size = event
            return 0
        return plain(window, *event)

    def _on_poll(self, poll: Call, storage: Any) -> Any:
        if self.is_stopped:  # the user's expression runs the loop
            return False
        self.settle()
        if self._new_size and (window := open_window()):
            size, self._new_size = self._new_size, None
            as_game(window._event_filter, *size)
        self._due += self.take_held()
        event = self._due.popleft() if self._due else self._sift(poll(storage))
        if event and event[0] == "mousebuttonup" and event[3] not in open_window()._mouse_buttons_down:
            return None  # it was pressed on a retry's way, and Kivy would raise KeyError
        if event:
            self.follow(event)
        return event

    def _sift(self, event: Any) -> Any:
        """None is an event that Kivy passes over, and False the end of the queue."""
        if not event:
            return event
        if self._is_ours(event):
            return None
        self._follow_pointer(event)
        if self.is_away and event[0] in _TOGGLES:
            return self._hold_back(event)
        return None if self._is_free and event[0] == "mousemotion" else event

    def _is_ours(self, event: Event) -> bool:
        if event[0] not in ("keydown", "keyup") or not 0 <= event[2] - _F1 < len(FUNCTION_KEYS):
            return False
        name = FUNCTION_KEYS[event[2] - _F1]
        if (is_ours := self.services.takes_key(name)) and event[0] == "keydown":
            self.services.key_pressed(name)
        return is_ours

    def follow(self, event: Event) -> None:
        """The game gets this one."""
        if event[0].startswith(("mousemotion", "mousebutton")):
            self._told_place = event[1:3]
        if event[0] in _TOGGLES:
            down, up, button = _TOGGLES[event[0]]
            if event[0] == down:
                self._endings[down, event[button]] = (up, *event[1:])
            else:
                self._endings.pop((down, event[button]), None)

    def drop_events(self) -> None:
        while (window := open_window()) and self._true["poll"](window._win) is not False:
            pass

    def let_go_of_all(self) -> None:
        self._due += (event for event in self._endings.values() if event[0] != "windowenter")

    def settle(self) -> None:
        if self._is_free and self.runs_freely():
            self._is_free = False
            self._set_pointer(self._wanted)
            self.pump()  # drops the motion that this has caused
            self.is_away = False

    def _set_pointer(self, values: dict[str, Any]) -> None:
        for name, value in self._wanted.items():
            if bool(value) != _IF_FREE[name] and (window := open_window()):
                self._true[name](window._win, values[name])

    # A stop.

    def free(self) -> None:
        self.restore.callback(self._devices.hold())
        if not self._is_free:
            self._is_free = True
            self._set_pointer(_IF_FREE)
        if (handle := desktop_handle()) and handle[1]:
            self.restore.callback(keep_picture(handle[0]))

    def pump(self) -> None:
        if not (window := open_window()):
            return
        self._is_pumping = True
        try:
            while (event := self._true["poll"](window._win)) is not False:
                if event and not self._is_ours(event):
                    self._follow_pointer(event)
                    self._hold_back(event)
        finally:
            self._is_pumping = False

    def _hold_back(self, event: Event) -> None:
        name = event[0]
        if name.startswith("windowfocus"):
            self.is_away = name == "windowfocuslost"
        if name in _TOGGLES:
            down, _, button = _TOGGLES[name]
            if name == "mousebuttonup" and self._told_place:  # the game has not heard the pointer move
                event = (name, *self._told_place, *event[3:])
            subject = down, event[button]
            self.held_while_away.toggle(subject, name == down, event, was_down=subject in self._endings)
        elif name.startswith("drop"):
            self.held.keep(event)
        elif not name.startswith(_DROPPED):
            self.held.keep_last(event[:3] if name.startswith("joy") else name, event)

    def _follow_pointer(self, event: Event) -> None:
        if event[0] == "windowleave":
            self._true_place = None
        elif event[0].startswith(("mousemotion", "mousebutton")):
            self._true_place = event[1:3]
            if event[0] == "mousebuttonup" and event[3] == 1 and self.is_stopped:
                has_modifier = bool(sdl_function("SDL_GetModState")() & _CLICK_MODIFIERS)
                self.services.clicked(event[1], event[2], has_modifier)

    def pointer(self) -> tuple[float, float] | None:
        return self._true_place
