"""The pointer is the user's from a stop until the game runs freely again."""

import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any

from ..kit import EngineServices
from .versions import is_3, show_pointer_name

_Call = Callable[..., Any]
_REQUESTS = ("set_exclusive_mouse", "set_exclusive_keyboard", "set_mouse_position")


class Pointer:
    def __init__(self, services: EngineServices) -> None:
        self.is_free = False
        self._services = services
        self._methods: dict[str, _Call] = {}  # the platform's, since a game may have overridden them
        self._wanted: dict[tuple[Any, str], Callable[[], object]] = {}  # by window and method

    def hook(self, platform: Any) -> None:
        self._methods[show_pointer_name()] = getattr(platform, show_pointer_name())
        for name in filter(partial(hasattr, platform), _REQUESTS):
            self._methods[name] = getattr(platform, name)
            self._services.wrap(platform, name, partial(self._on_request, name))

    def _on_request(self, name: str, call: _Call, window: Any, /, *args: Any, **kwargs: Any) -> None:
        if self.is_free and not _is_called_by_pyglet(name):
            self._wanted[window, name] = partial(self._methods[name], window, *args, **kwargs)
        else:
            call(window, *args, **kwargs)

    def free(self, windows: list[Any]) -> None:
        self.is_free = True
        for window in windows:
            for device in ("mouse", "keyboard"):  # the second spelling is Windows's
                if getattr(window, f"_{device}_exclusive") or getattr(window, f"_exclusive_{device}", False):
                    self._change(window, f"set_exclusive_{device}", now=False, later=True)
            cursor = window._mouse_cursor
            if not window._mouse_visible or (cursor.api_drawable if is_3() else cursor.gl_drawable):
                self._change(window, show_pointer_name(), now=True, later=None)

    def _change(self, window: Any, name: str, *, now: bool, later: bool | None) -> None:
        self._wanted.setdefault((window, name), partial(self._methods[name], window, later))
        self._methods[name](window, now)

    def give_back(self) -> None:
        self.is_free, wanted, self._wanted = False, self._wanted, {}
        for (window, _), request in reversed(wanted.items()):
            if window.context:
                request()


def _is_called_by_pyglet(method: str) -> bool:
    """Windows and macOS call these as the focus changes, and so through an override such as arcade's."""
    frame: FrameType | None = sys._getframe()
    while frame and (frame.f_code.co_name == method or _is_in(frame, "hitstop.")):
        frame = frame.f_back
    return bool(frame and _is_in(frame, "pyglet.window"))


def _is_in(frame: FrameType, package: str) -> bool:
    return str(frame.f_globals.get("__name__")).startswith(package)
