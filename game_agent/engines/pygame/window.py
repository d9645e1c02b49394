"""A pygame window during a stop, and the game's view of the input afterwards."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ..kit import FUNCTION_KEYS, EngineServices, Sdl2, StoppedWindow, keep_picture, native_function
from .frames import Frames
from .pointer import Pointer
from .screenshots import sdl_library
from .timers import Timers

_Call = Callable[..., Any]
_DROPPED = (
    *("MOUSEMOTION", "MOUSEWHEEL", "TEXTINPUT", "TEXTEDITING", "JOYBALLMOTION", "WINDOWTAKEFOCUS"),
    *("FINGERDOWN", "FINGERUP", "FINGERMOTION", "MULTIGESTURE"),
)
_FOCUS_PAIRS = (
    ("WINDOWFOCUSGAINED", "WINDOWFOCUSLOST"),
    ("WINDOWENTER", "WINDOWLEAVE"),
    ("WINDOWRESTORED", "WINDOWMINIMIZED"),  # a full screen goes away with the focus
    ("WINDOWSHOWN", "WINDOWHIDDEN"),
)
_PAIRS = (
    *_FOCUS_PAIRS,
    ("MOUSEBUTTONDOWN", "MOUSEBUTTONUP"),
    ("JOYBUTTONDOWN", "JOYBUTTONUP"),
    ("CONTROLLERBUTTONDOWN", "CONTROLLERBUTTONUP"),
)
_STATES = (
    *("QUIT", "JOYAXISMOTION", "JOYHATMOTION", "CONTROLLERAXISMOTION", "VIDEORESIZE", "VIDEOEXPOSE"),
    *("WINDOWMOVED", "WINDOWRESIZED", "WINDOWSIZECHANGED", "WINDOWEXPOSED"),
)
_SLICE_SECONDS = 0.03
_FUNCTION_SCANCODES = slice(58, 70)
_FIRST_CLICK = b"SDL_MOUSE_FOCUS_CLICKTHROUGH"  # SDL drops the click that gives the focus, unless this is on
_LOCKED = (
    "the game holds the pixels of its resizable window, which a resize would free, "
    "so the window does not answer in this stop"
)


class Window(StoppedWindow[Any]):
    def __init__(self, pygame: Any, services: EngineServices, frames: Frames, timers: Timers) -> None:
        super().__init__(services)
        self._pygame, self._frames, self._timers = pygame, frames, timers
        key, mouse = pygame.key, pygame.mouse
        self._get_pressed, self._has_focus = key.get_pressed, key.get_focused
        self._get_mods, self._has_pointer = key.get_mods, mouse.get_focused
        self._modifiers = 0  # as of the event that is being held back
        self._dropped = {getattr(pygame, name) for name in _DROPPED}
        self._states = {getattr(pygame, name) for name in _STATES}
        self._pairs = {getattr(pygame, name): getattr(pygame, pair[0]) for pair in _PAIRS for name in pair}
        self._focus_kinds = {getattr(pygame, name) for pair in _FOCUS_PAIRS for name in pair}
        self._focus_kinds.add(pygame.ACTIVEEVENT)
        self._key_kinds = pygame.KEYDOWN, pygame.KEYUP
        self._key_names = {getattr(pygame, f"K_{name.upper()}"): name for name in FUNCTION_KEYS}
        self._pointer = Pointer(pygame, services)
        self._unread_moves = 0  # from before the stop, which are first in the queue
        self._function_keys_down: set[str] = set()
        # What these said when the stop began stands for as long as it lasts, or the user is away.
        self._getters = [key.get_pressed, key.get_mods, key.get_focused, mouse.get_pressed, mouse.get_focused]
        self._getters.append(pygame.display.get_active)
        self._shown: dict[_Call, Any] = {}
        for owner in (key, mouse, pygame.display):
            for name, getter in list(vars(owner).items()):
                if getter in self._getters:
                    services.wrap(owner, name, partial(self._on_get_state, getter))
        # Our pumping clears `get_just_pressed` and its kin, so their answers are kept until the game pumps.
        self._just_getters: list[_Call] = []
        self._just: dict[_Call, object] = {}
        for owner in (key, mouse):
            for name in ("get_just_pressed", "get_just_released"):
                if hasattr(owner, name):
                    self._just_getters.append(getter := getattr(owner, name))
                    services.wrap(owner, name, partial(self._on_get_just, getter))
        self._sdl: Sdl2 | None = None
        services.wrap(pygame.event, "peek", self._on_peek)
        self._had_focus: dict[
            int, bool
        ] = {}  # by the id of each window whose focus the game has not followed
        if hasattr(getattr(pygame, "Window", None), "focused"):
            services.patcher.replace(pygame.Window, "focused", self._shown_focus(pygame.Window.focused))
        services.keep_on_main_thread(pygame.event, "get|poll|wait|pump|peek|clear|set_grab")
        services.keep_on_main_thread(pygame.display, "init|quit|set_.*|iconify|toggle_fullscreen|message_box")
        services.keep_on_main_thread(key, ".*_text_input")
        frames.around |= {
            "event.get": self._on_get,
            "event.pump": self._on_pump,
            "event.poll": self._on_one,
            "event.wait": partial(services.clock.waiting, self._on_wait),
        }

    # While the game runs.

    def _on_get(self, get: _Call, /, *args: Any, **kwargs: Any) -> Any:
        self._before_reading()
        events = get(*args, **kwargs)
        if args or kwargs:
            self._poll_function_keys()
        if not events:
            return events
        if self._pointer.is_free:
            return [each for each in events if self._lets_through(each)]
        return [each for each in events if each.type not in self._key_kinds or self._lets_through(each)]

    def _on_one(self, get: _Call, /, *args: Any, **kwargs: Any) -> Any:
        while True:
            self._before_reading()
            event = get(*args, **kwargs)
            if self._lets_through(event):
                return event

    def _on_wait(self, wait: _Call, /, timeout: int = 0) -> Any:
        """In slices, so that in a stop this thread serves the window and runs the user's expressions."""
        services = self.services
        end = services.waits.now() + timeout / 1000 if timeout > 0 else math.inf
        while True:
            services.between_ticks()
            seconds = min(end - services.waits.now(), _SLICE_SECONDS)
            event = self._on_one(wait, max(math.ceil(seconds * 1000), 1))
            if event.type != self._pygame.NOEVENT or services.waits.now() >= end:
                return event

    def _on_peek(self, peek: _Call, /, *args: Any, **kwargs: Any) -> Any:
        while (found := peek(*args, **kwargs)) and self._take_own_keys():
            pass
        return found

    def _take_own_keys(self) -> bool:
        self._sdl = self._sdl or Sdl2(sdl_library(self._pygame))
        ours = {key for key, name in self._key_names.items() if self.services.takes_key(name)}
        taken = self._sdl.take_keys(ours)
        for key in (key for key, is_press in taken if is_press):
            self.services.key_pressed(self._key_names[key])
        return bool(taken)

    def _shown_focus(self, true_focus: Any) -> property:
        return property(lambda window: self._had_focus.get(id(window), true_focus.__get__(window)))

    def _on_pump(self, pump: _Call) -> None:
        self._before_reading()
        pump()
        self._poll_function_keys()

    def _before_reading(self) -> None:
        self._timers.catch_up()
        self._just.clear()
        if self._pointer.is_free and not self.is_stopped and self.is_open():
            self.settle()

    def _lets_through(self, event: Any, *, reports_keys: bool = True) -> bool:
        if name := self._own_key(event):
            if reports_keys and event.type == self._pygame.KEYDOWN:
                self.services.key_pressed(name)
            return False
        if self.is_away and event.type in self._focus_kinds:
            self._hold_back(event)
            return False
        # Motion that the game posts itself has no `touch`.
        if self._pointer.is_free and event.type == self._pygame.MOUSEMOTION and "touch" in event.dict:
            self._unread_moves -= 1
            return self._unread_moves >= 0
        return True

    def _own_key(self, event: Any) -> str | None:
        name = self._key_names.get(getattr(event, "key", 0)) if event.type in self._key_kinds else None
        return name if name and self.services.takes_key(name) else None

    def _poll_function_keys(self) -> None:
        """For a game that never reads key events."""
        before, self._function_keys_down = self._function_keys_down, _function_keys_in(self._get_pressed())
        for name in self._function_keys_down - before:
            self.services.key_pressed(name)

    def _on_get_state(self, getter: _Call, call: _Call, /, *args: Any, **kwargs: Any) -> Any:
        state = call(*args, **kwargs)
        if self._shown:
            shown = self._shown[getter]
            state = shown[: len(state)] + state[len(shown) :] if type(state) is tuple else shown
        return self._without_own_keys(state) if getter is self._get_pressed else state

    def _on_get_just(self, getter: _Call, call: _Call) -> object:
        state = self._just.get(getter) or call()
        return state if type(state) is tuple else self._without_own_keys(state)

    def _without_own_keys(self, keys: Any) -> Any:
        if True not in tuple.__getitem__(keys, _FUNCTION_SCANCODES):
            return keys
        states = list(tuple.__iter__(keys))
        for name in filter(self.services.takes_key, _function_keys_in(keys)):
            states[_FUNCTION_SCANCODES.start + FUNCTION_KEYS.index(name)] = False
        return type(keys)(states)

    # In a stop.

    def is_open(self) -> bool:
        return bool(self._pygame.display.get_init())

    def keep_unread(self) -> None:
        self._just = self._just or {getter: getter() for getter in self._just_getters}
        for event in self._get_events():
            if self._lets_through(event, reports_keys=False):
                self.held.keep(event)

    def free(self) -> None:
        pygame = self._pygame
        self._shown = self._shown or {getter: getter() for getter in self._getters}
        self._unread_moves, self._modifiers = 0, self._get_mods()
        self._pointer.free()
        if not native_function(library := sdl_library(pygame), "SDL_GetHint")(_FIRST_CLICK):
            native_function(library, "SDL_SetHint")(_FIRST_CLICK, b"1")
            self.restore.callback(native_function(library, "SDL_SetHint"), _FIRST_CLICK, None)
        if pygame.display.get_driver() == "x11":
            info = pygame.display.get_wm_info() if self._frames.surface else {}
            if handle := info.get("window", self._frames.native_handle):
                self.restore.callback(keep_picture(handle))

    def pointer(self) -> tuple[float, float] | None:
        return self._pointer.true_position() if self.is_stopped and self._has_pointer() else None

    def _get_events(self) -> Any:
        return self._frames.get_events(pump=self._may_pump())

    def _may_pump(self) -> bool:
        """A resize frees the surface's pixels, also under an array that the game is about to write to."""
        surface, may_resize = self._frames.surface, self._pygame.RESIZABLE | self._pygame.FULLSCREEN
        if surface and surface.get_locked() and surface.get_flags() & may_resize:
            self.services.explain(_LOCKED)
            return False
        return True

    def pump(self) -> None:
        self._hold_back_all()
        self.is_away = bool(self._shown[self._has_focus] and not self._has_focus())

    def _hold_back_all(self) -> None:
        for event in self._get_events():
            self._hold_back(event)

    def _hold_back(self, event: Any) -> None:
        pygame, kind, details = self._pygame, event.type, event.dict
        subject = tuple(details.get(name) for name in ("instance_id", "button", "axis", "hat", "state"))
        if kind in (pygame.WINDOWFOCUSGAINED, pygame.WINDOWFOCUSLOST):
            self._had_focus.setdefault(id(details.get("window")), kind == pygame.WINDOWFOCUSLOST)
        if kind in self._key_kinds:
            self._modifiers = details.get("mod", 0)
        elif kind == pygame.MOUSEBUTTONUP and self.is_stopped and details.get("button") == pygame.BUTTON_LEFT:
            keys = pygame.KMOD_CTRL | pygame.KMOD_SHIFT | pygame.KMOD_META
            x, y = details.get("pos", (0, 0))
            self.services.clicked(x, y, bool(self._modifiers & keys))
        if self._own_key(event):
            self._lets_through(event)
        elif kind in self._key_kinds:
            key = details.get("key", 0)
            was_down = self._shown[self._get_pressed][key]
            self.held_while_away.toggle(key, kind == pygame.KEYDOWN, event, was_down=was_down)
        elif kind in self._pairs:
            held = self.held if "instance_id" in details else self.held_while_away  # a pad needs no focus
            held.toggle((self._pairs[kind], subject), kind == self._pairs[kind], event)
        elif kind == pygame.ACTIVEEVENT:
            self.held_while_away.toggle((kind, subject), bool(details.get("gain")), event)
        elif kind in self._states:
            self.held.keep_last((kind, subject), event)
        elif kind not in self._dropped:
            self.held.keep(event)

    def settle(self) -> None:
        if self.is_away:
            if self._may_pump():
                self._frames.pump()
            if self._has_focus() or not self.services.has_host:
                self._hold_back_all()
                self.is_away = False
        events = self.take_held()
        if not self.is_away and self._shown:
            self._had_focus.clear()
            self._shown, self._function_keys_down = {}, _function_keys_in(self._get_pressed())

        def drop_motion() -> None:  # all else queues behind the held events, or a release could come first
            events.extend(it for it in self._get_events() if it.type != self._pygame.MOUSEMOTION)

        if self.runs_freely():
            self._pointer.give_back(self._has_focus(), drop_motion)
        for event in events:
            self._pygame.event.post(event)
            self._unread_moves = max(self._unread_moves, 0) + (event.type == self._pygame.MOUSEMOTION)


def _function_keys_in(keys: Any) -> set[str]:
    states = tuple.__getitem__(keys, _FUNCTION_SCANCODES)  # its own indexing is by key code
    return (
        {name for name, is_down in zip(FUNCTION_KEYS, states, strict=True) if is_down}
        if any(states)
        else set()
    )
