"""`Window` objects. An event names one by its address in the recorded run."""

import sys
from contextlib import suppress
from typing import Any

from ...kit import Source, gate, real_call
from .drivers import note_opengl
from .surfaces import Surfaces
from .tables import Call, declare_commands, declare_factory, declare_getters, declare_property

_STATE = (
    *("id", "handle", "size", "position", "focused", "opacity", "display_index", "always_on_top"),
    *("resizable", "borderless", "utility", "mouse_grabbed", "keyboard_grabbed"),
)
_ON_THE_DESKTOP = ("show", "focus", "restore", "maximize", "minimize", "flash", "set_modal_for")
_OF_ANY_DRIVER = ("title", "size", "opengl")


class Windows:
    def __init__(self, surfaces: Surfaces) -> None:
        self._surfaces = surfaces
        self._kinds: set[type] = set()
        self._by_address: dict[int, Any] = {}  # in a replay
        self._addresses: dict[int, int] = {}  # by the id of the replay's own

    def declare(self) -> None:
        if module := sys.modules.get("pygame.window"):
            self._declare(module.Window)
        gate.patcher.after_import("pygame._sdl2.video", lambda video: self._declare(video.Window))

    def find(self, address: int) -> Any:
        return self._by_address.get(address)

    def open_in_retry(self, address: int, call: Call, window: Any, /, *args: Any, **kwargs: Any) -> None:
        call(window, *args, **kwargs)
        self._by_address[address] = window

    def _declare(self, kind: type) -> None:
        if kind in self._kinds:
            return
        self._kinds.add(kind)
        source = Source("pygame.Window", save=self._save_new, load=self._load_new, spare=self._load_new)
        gate.declare(kind, "__init__", source)
        source = Source("pygame.Window.from_display_module", save=id, load=self._load_borrowed)
        declare_factory(kind, "from_display_module", source)
        for name in _STATE:
            source = Source(f"pygame.Window.{name}", about=self._address_of)
            declare_property(kind, name, source, _lenient_setter(kind, name) if gate.is_replay else None)
        commands = dict.fromkeys((*_ON_THE_DESKTOP, "set_fullscreen", "set_windowed"))
        declare_commands(kind, "Window", commands)
        surfaces = self._surfaces
        declare_getters(
            kind,
            "Window",
            "get_surface",
            save=surfaces.save_of_window,
            load=surfaces.load_of_window,
            spare=real_call,
            look=real_call,
        )
        declare_getters(kind, "Window", "__repr__")

    def _address_of(self, window: Any) -> int:
        return self._addresses.get(id(window), id(window))

    def _save_new(self, result: None, window: Any, /, *args: Any, **kwargs: Any) -> int:
        if kwargs.get("opengl"):
            note_opengl()
        return id(window)

    def _load_new(self, address: Any, call: Call, window: Any, /, *args: Any, **kwargs: Any) -> None:
        call(window, *args, hidden=True, **{name: kwargs[name] for name in _OF_ANY_DRIVER if name in kwargs})
        if type(address) is int:
            self._adopt(address, window)

    def _load_borrowed(self, address: int, call: Call) -> Any:
        return self._adopt(address, call())

    def _adopt(self, address: int, window: Any) -> Any:
        self._by_address[address], self._addresses[id(window)] = window, address
        return window


def _lenient_setter(kind: type, name: str) -> Call:
    plain: Any = vars(kind).get(name)

    def write(window: Any, value: object) -> None:
        with suppress(RuntimeError):  # pygame's error: the dummy driver lacks much
            plain.__set__(window, value)

    return write
