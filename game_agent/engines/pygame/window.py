"""A pygame window during a stop, and the game's view of the input afterwards."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import Any

from ..kit import FUNCTION_KEYS, EngineServices, HeldInput, keep_picture
from .frames import Frames

_Call = Callable[..., Any]
_DROPPED = (
    *("MOUSEMOTION", "MOUSEWHEEL", "TEXTINPUT", "TEXTEDITING", "JOYBALLMOTION", "WINDOWTAKEFOCUS"),
    *("FINGERDOWN", "FINGERUP", "FINGERMOTION", "MULTIGESTURE"),
)
_PAIRS = (
    ("MOUSEBUTTONDOWN", "MOUSEBUTTONUP"),
    ("JOYBUTTONDOWN", "JOYBUTTONUP"),
    ("CONTROLLERBUTTONDOWN", "CONTROLLERBUTTONUP"),
    ("WINDOWFOCUSGAINED", "WINDOWFOCUSLOST"),
    ("WINDOWENTER", "WINDOWLEAVE"),
)
_STATES = (
    *("QUIT", "JOYAXISMOTION", "JOYHATMOTION", "CONTROLLERAXISMOTION", "VIDEORESIZE", "VIDEOEXPOSE"),
    *("WINDOWMOVED", "WINDOWRESIZED", "WINDOWSIZECHANGED", "WINDOWEXPOSED"),
)


class Window:
    def __init__(self, pygame: Any, services: EngineServices, frames: Frames) -> None:
        self._pygame, self._services, self._frames = pygame, services, frames
        mouse = pygame.mouse
        self._get_rel, self._get_pos = mouse.get_rel, mouse.get_pos
        self._dropped = {getattr(pygame, name) for name in _DROPPED}
        self._states = {getattr(pygame, name) for name in _STATES}
        self._pairs = {getattr(pygame, name): getattr(pygame, pair[0]) for pair in _PAIRS for name in pair}
        self._key_names = {getattr(pygame, f"K_{name.upper()}"): name for name in FUNCTION_KEYS}
        self._held: HeldInput[Any] = HeldInput()
        self._restore: ExitStack | None = None
        self._keys_before: Any = None  # those that were down when the stop began
        self._own_keys_down: set[str] = set()
        self._unread_motion = (0, 0)
        # Where the pointer is, and where the game sees it.
        self._shown_position: tuple[Any, Any] | None = None
        # Our pumping clears `get_just_pressed` and its kin, so their answers are kept until the game pumps.
        self._just_getters: list[_Call] = []
        self._just: dict[_Call, object] = {}
        frames.around |= {
            "event.get": self._on_get,
            "event.pump": self._on_pump,
            "event.poll": self._on_one,
            "event.wait": partial(services.clock.waiting, self._on_one),
        }
        services.wrap(mouse, "get_rel", self._on_get_rel)
        services.wrap(mouse, "get_pos", self._on_get_pos)
        for owner in (pygame.key, mouse):
            for name in ("get_just_pressed", "get_just_released"):
                if hasattr(owner, name):
                    self._just_getters.append(getter := getattr(owner, name))
                    services.wrap(owner, name, partial(self._on_get_just, getter))

    # While the game runs.

    def _on_get(self, get: _Call, /, *args: Any, **kwargs: Any) -> Any:
        self._just.clear()
        events = get(*args, **kwargs)
        if args or kwargs:
            self._poll_own_keys()
        self._report_own_keys(events)
        return events

    def _on_one(self, get: _Call, /, *args: Any, **kwargs: Any) -> Any:
        self._just.clear()
        event = get(*args, **kwargs)
        self._report_own_keys([event])
        return event

    def _on_pump(self, pump: _Call) -> None:
        self._just.clear()
        pump()
        self._poll_own_keys()

    def _on_get_just(self, getter: _Call, call: _Call) -> object:
        return self._just.get(getter) or call()

    def _own_key(self, event: Any) -> str | None:
        name = self._key_names.get(getattr(event, "key", 0)) if event.type == self._pygame.KEYDOWN else None
        return name if name in self._services.keys else None

    def _report_own_keys(self, events: list[Any]) -> None:
        key_down = self._pygame.KEYDOWN
        for event in events:
            if event.type == key_down and (name := self._own_key(event)):
                self._services.key_pressed(name)

    def _poll_own_keys(self) -> None:
        """For a game that never reads key events."""
        before, self._own_keys_down = self._own_keys_down, self._read_own_keys()
        for name in self._own_keys_down - before:
            self._services.key_pressed(name)

    def _read_own_keys(self) -> set[str]:
        pressed, wanted = self._pygame.key.get_pressed(), self._services.keys
        return {name for key, name in self._key_names.items() if name in wanted and pressed[key]}

    def _on_get_rel(self, get_rel: _Call) -> tuple[int, int]:
        (x, y), (unread_x, unread_y), self._unread_motion = get_rel(), self._unread_motion, (0, 0)
        return x + unread_x, y + unread_y

    def _on_get_pos(self, get_pos: _Call, /, *args: Any, **kwargs: Any) -> Any:
        position = get_pos(*args, **kwargs)
        if self._shown_position and not any((*args, *kwargs.values())):
            if self._restore or position == self._shown_position[0]:
                return self._shown_position[1]
            self._shown_position = None
        return position

    # In a stop.

    def hold(self) -> None:
        pygame = self._pygame
        if not pygame.display.get_init():
            return
        self._just = self._just or {getter: getter() for getter in self._just_getters}
        for event in self._frames.get_events():
            if not self._own_key(event):
                self._held.keep(event)
        self._keys_before = pygame.key.get_pressed()
        self._unread_motion = self._on_get_rel(self._get_rel)
        self._shown_position = None, self._on_get_pos(self._get_pos)
        self._restore = ExitStack()
        self._free_pointer(self._restore)
        if pygame.display.get_driver() == "x11":
            info = pygame.display.get_wm_info() if pygame.display.get_surface() else {}
            if handle := info.get("window", self._frames.native_handle):
                self._restore.callback(keep_picture(handle))
        self.idle()

    def _free_pointer(self, restore: ExitStack) -> None:
        pygame, mouse, position = self._pygame, self._pygame.mouse, self._get_pos()
        is_relative = hasattr(mouse, "get_relative_mode") and mouse.get_relative_mode()
        if is_relative:
            restore.callback(mouse.set_relative_mode, True)
            mouse.set_relative_mode(False)
        if not mouse.get_visible():
            restore.callback(mouse.set_visible, False)
            mouse.set_visible(True)
        is_grabbed = pygame.event.get_grab()
        if is_grabbed:
            restore.callback(pygame.event.set_grab, True)
            pygame.event.set_grab(False)
        if hasattr(pygame, "Window") and (window := pygame.window.get_grabbed_window()) and window.grab_mouse:
            restore.callback(setattr, window, "grab_mouse", True)
            window.grab_mouse = False
        if is_grabbed or is_relative:
            restore.callback(mouse.set_pos, position)

    def idle(self) -> None:
        if self._restore and self._pygame.display.get_init():
            for event in self._frames.get_events():
                self._hold_back(event)

    def _hold_back(self, event: Any) -> None:
        pygame, kind, details = self._pygame, event.type, event.dict
        subject = tuple(details.get(name) for name in ("instance_id", "button", "axis", "hat", "state"))
        if name := self._own_key(event):
            self._services.key_pressed(name)
        elif kind in (pygame.KEYDOWN, pygame.KEYUP):
            key = details.get("key", 0)
            self._held.toggle(key, kind == pygame.KEYDOWN, event, was_down=self._keys_before[key])
        elif kind in self._pairs:
            self._held.toggle((self._pairs[kind], subject), kind == self._pairs[kind], event)
        elif kind == pygame.ACTIVEEVENT:
            self._held.toggle((kind, subject), bool(details.get("gain")), event)
        elif kind in self._states:
            self._held.keep_last((kind, subject), event)
        elif kind not in self._dropped:
            self._held.keep(event)

    def release(self) -> None:
        if self._restore and self._shown_position and self._pygame.display.get_init():
            self._restore.close()
            self.idle()
            self._get_rel()
            self._shown_position = self._get_pos(), self._shown_position[1]
            self._own_keys_down = self._read_own_keys()
            for event in self._held.take():
                self._pygame.event.post(event)
        self._restore = None
