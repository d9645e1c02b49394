"""The keyboard and the mouse."""

import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from ...kit import NOTHING, Source, gate, native_function, real_call
from .tables import Call, arguments, declare_commands, declare_getters

_Down = list[Any]  # scancode and key code, which the keyboard's layout relates
_SCANCODES = 512
_BUTTONS = {1: 0, 2: 1, 3: 2, 6: 3, 7: 4}  # an event's number, and the place in `get_pressed`
_PARTS = {  # of the state, and the events that tell of each
    "keys": ("KEYDOWN", "KEYUP"),
    "get_mods": ("KEYDOWN", "KEYUP"),
    "get_pos": ("MOUSEMOTION",),
    "buttons": ("MOUSEBUTTONDOWN", "MOUSEBUTTONUP"),
}


def sdl_function(module: Any, name: str) -> Call:
    return native_function("SDL2.dll" if sys.platform == "win32" else module.__file__, name)


class Keys:
    """In a replay the events also tell what is down, for code that asks where the recorded game did not."""

    def __init__(self, pygame: Any) -> None:
        self._pygame = pygame
        self._wrapper = pygame.key.ScancodeWrapper
        self._key_at = sdl_function(pygame.key, "SDL_GetKeyFromScancode")
        self._saved: tuple[Any, _Down] = (self._wrapper([False] * _SCANCODES), [])
        self._down: dict[int, int] = {}
        self._changed: dict[str, dict[int, int]] = {"get_just_pressed": {}, "get_just_released": {}}
        self._buttons = [False] * len(_BUTTONS)
        self._state: dict[str, Any] = {"get_mods": 0, "get_pos": (0, 0)}
        # The parts of that state which may be out of date: until the queue is empty, and until they are read.
        self._behind: set[str] = set()
        self._kinds = {part: [getattr(pygame, it) for it in names] for part, names in _PARTS.items()}
        self._all_kinds = [kind for kinds in self._kinds.values() for kind in kinds]
        self._lost = {"get_mods"}  # a lock key may be on from the start

    def declare(self) -> None:
        key, mouse, event = self._pygame.key, self._pygame.mouse, self._pygame.event
        is_open = self._pygame.display.get_init

        def declare(owner: Any, name: str, part: str = "", **details: Any) -> None:
            if part:
                details["look"] = partial(self._look, part, details["spare"])
            source = Source(f"{owner.__name__}.{name}", when=lambda *_, **__: is_open(), **details)
            gate.declare(owner, name, source)

        declare(key, "get_pressed", "keys", save=self._save_keys, load=self._load_down, spare=self._keys_down)
        for name, changed in self._changed.items():
            declare(
                key,
                name,
                save=self._save_keys,
                load=lambda down, _: self._keys_of(down),
                spare=lambda *_, changed=changed: self._keys_of(changed.items()),
            )
            declare(mouse, name, spare=lambda *_: (False,) * len(_BUTTONS))
        for owner, name in ((key, "get_mods"), (mouse, "get_pos")):
            declare(
                owner,
                name,
                name,
                load=partial(self._load_state, name),
                spare=partial(self._spare_state, name),
            )
        declare(mouse, "get_pressed", "buttons", load=self._load_buttons, spare=self._buttons_down)
        declare(mouse, "get_rel", spare=lambda *_: (0, 0))
        declare_getters(key, "key", "name", "key_code", key=arguments, look=real_call)
        declare_getters(key, "key", "get_focused")
        declare_getters(mouse, "mouse", "get_focused", "get_visible", "get_relative_mode")
        declare_getters(event, "event", "get_grab")
        declare_commands(event, "event", {"set_grab": None})
        declare_commands(mouse, "mouse", {"set_visible": True})
        declare_commands(
            mouse, "mouse", {"set_pos": None, "set_relative_mode": None}, load=self._lose_pointer
        )
        _declare_cursors(mouse)

    def hear(self, kind: int, details: dict[str, Any]) -> None:
        """Of an event from outside, in a replay."""
        pygame = self._pygame
        if kind in (pygame.KEYDOWN, pygame.KEYUP) and "scancode" in details:
            scancode, key, self._state["get_mods"] = details["scancode"], details["key"], details["mod"]
            self._changed["get_just_pressed" if kind == pygame.KEYDOWN else "get_just_released"][scancode] = (
                key
            )
            self._lost.discard("get_mods")
            self._down[scancode] = key
            if kind == pygame.KEYUP:
                del self._down[scancode]
        elif kind in (pygame.MOUSEMOTION, pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP) and "pos" in details:
            self._state["get_pos"] = details["pos"]
            self._lost.discard("get_pos")
            if details.get("button") in _BUTTONS:
                self._buttons[_BUTTONS[details["button"]]] = kind == pygame.MOUSEBUTTONDOWN

    def after_pump(self, *, has_emptied: bool, has_skipped: bool) -> None:
        """In a replay. SDL's state follows all events as they come in, whichever of them the game takes."""
        self._behind = set() if has_emptied else set(_PARTS)
        is_blocked = self._pygame.event.get_blocked
        if has_skipped or is_blocked(self._all_kinds):
            self._lost.update(part for part, kinds in self._kinds.items() if has_skipped or is_blocked(kinds))

    def _lose_pointer(self, *args: object, **kwargs: object) -> None:
        self._lost.add("get_pos")

    def _has_read(self, part: str) -> None:
        self._behind.discard(part)
        self._lost.discard(part)

    def _look(self, part: str, spare: Call, /, *args: Any, **kwargs: Any) -> Any:
        is_known = part not in self._behind | self._lost and not kwargs.get("desktop")
        return spare(*args, **kwargs) if is_known else NOTHING

    def pump_begins(self) -> None:
        for changed in self._changed.values():
            changed.clear()

    def _save_keys(self, keys: Any) -> _Down:
        if keys != (saved := self._saved)[0]:
            states = enumerate(tuple.__iter__(keys))
            saved = self._saved = keys, [[at, self._key_at(at)] for at, is_down in states if is_down]
        return saved[1]

    def _load_down(self, down: _Down, call: Call) -> Any:
        self._down = dict(down)
        self._has_read("keys")
        return self._keys_of(down)

    def _keys_down(self, last: Any, call: Call) -> Any:
        return self._keys_of(self._down.items())

    def _keys_of(self, down: Iterable[Any]) -> Any:
        states, codes = [False] * _SCANCODES, set()
        for scancode, key in down:
            states[scancode] = True
            codes.add(key)
        if all(self._key_at(scancode) == key for scancode, key in down):
            return self._wrapper(states)

        def is_down(keys: Any, key: int) -> bool:  # the recorded keyboard had another layout
            return key in codes

        namespace = {"__getitem__": is_down, "__slots__": (), "__module__": self._wrapper.__module__}
        return type(self._wrapper.__name__, (self._wrapper,), namespace)(states)

    def _load_state(self, name: str, value: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._state[name] = value
        if not (any(args[1:]) or kwargs.get("desktop")):
            self._has_read(name)
        return value

    def _spare_state(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        return self._state[name]

    def _load_buttons(self, buttons: tuple[bool, ...], call: Call, /, num_buttons: int = 3, **_: Any) -> Any:
        self._buttons[: len(buttons)] = buttons
        self._has_read("buttons")
        return tuple(self._buttons[:num_buttons])

    def _buttons_down(self, last: Any, call: Call, /, num_buttons: int = 3, **_: Any) -> Any:
        return tuple(self._buttons[:num_buttons])


def _declare_cursors(mouse: Any) -> None:
    """The dummy driver has none. One that is made of a surface comes back with the game's own."""
    last: list[Any] = [(0,)]

    def set_cursor(data: object, call: Call, /, **kinds: Any) -> None:
        last[:] = kinds.values()

    def save(cursor: tuple[Any, ...]) -> object:
        with suppress(AttributeError):
            cursor[-1].get_size()
            return None
        return arguments(*cursor)

    def get_cursor(data: Any, call: Call) -> Any:
        return tuple(last[0]) if data is None or data is NOTHING else data

    declare_commands(mouse, "mouse", {"set_system_cursor": None})
    gate.declare(mouse, "_set_cursor", Source("pygame.mouse.set_cursor", load=set_cursor, spare=set_cursor))
    source = Source("pygame.mouse.get_cursor", save=save, load=get_cursor, spare=get_cursor)
    gate.declare(mouse, "_get_cursor", source)
