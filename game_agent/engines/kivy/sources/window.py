"""Kivy's window talks to SDL through one native object, so that is the door. A replay's window is hidden."""

import sys
from typing import Any

from ...kit import (
    NOTHING,
    Nature,
    Source,
    as_game,
    declare_file,
    gate,
    give_up,
    intercept,
    nothing,
    real_call,
)
from ..sdl import Call
from .doors import override

PREFIX, FILTERED = "kivy.window.", "an event that Kivy filters"
_DENSITY, _WM_DPICHANGED = Source(PREFIX + "density"), 0x02E0
_QUESTIONS = (
    "_get_gl_size get_relative_mouse_pos get_window_opacity get_window_pos is_keyboard_shown "
    "is_window_shaped get_shaped_mode"
)
# Each is a door, since SDL may tell of a new size from within it. A replay leaves them out.
_ORDERS = (
    "_set_cursor_state grab_mouse hide_keyboard hide_window maximize_window minimize_window raise_window "
    "resize_display_mode restore_window set_allow_screensaver set_always_on_top set_border_state "
    "set_custom_titlebar set_fullscreen_mode set_minimum_size set_shape set_system_cursor set_window_icon "
    "set_window_opacity set_window_pos set_window_title show_keyboard show_window wait_event"
)


def declare_native(module: Any) -> None:
    storage = module._WindowSDL2Storage

    def declare(name: str, nature: Nature = Nature.STATE, **details: Any) -> None:
        gate.declare(storage, name, Source(PREFIX + name, nature, **details))

    declare("poll", Nature.STREAM, spare=lambda *_: False, holds="typed text")
    declare("setup_window", load=_open_hidden, spare=_open_hidden)
    declare("resize_window", load=_resize, spare=_resize)
    for name in _QUESTIONS.split():
        declare(name)
    for name in _ORDERS.split():
        declare(name, spare=lambda last, /, *args, **kwargs: None if last is NOTHING else last)
    size = gate.through(Source(PREFIX + "window_size", look=real_call), vars(storage)["window_size"].__get__)
    gate.patcher.replace(storage, "window_size", property(size))
    declare_file(storage, "save_bytes_in_png", 1, saves=True)
    if gate.is_replay:
        intercept(storage, "set_event_filter", nothing)


def _open_hidden(size: Any, setup: Call, storage: Any, /, *args: Any) -> Any:
    """As large as the recorded one came to be, which may have filled a screen."""
    size = args[2:4] if size is NOTHING else size
    override("SDL_VIDEODRIVER", "x11,wayland,offscreen" if sys.platform == "linux" else "")
    override("SDL_NO_SIGNAL_HANDLERS", "1")  # or a request to end would become an event that nobody reads
    setup(storage, None, None, *size, False, False, True, "hidden", args[-1])
    return size


def _resize(data: object, resize: Call, storage: Any, /, *size: Any) -> None:
    if storage.window_size != list(size):
        resize(storage, *size)
        storage.flip()  # so that the next frame has a buffer of that size


class _Assignments:
    """In the window's place, since an assignment to the window itself calls the game's handlers."""

    def __init__(self, window: Any) -> None:
        vars(self).update(made=[], _window=window)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._window, name)

    def __setattr__(self, name: str, value: object) -> None:
        vars(self)[name] = value
        self.made.append([name, value])


def declare_density(module: Any) -> None:
    """On Windows, Kivy asks the system for it, past SDL."""
    intercept(module.WindowSDL, "_update_density_and_dpi", _update_density)
    intercept(module._WindowsSysDPIWatch, "_wnd_proc", _on_message)


def _update_density(update: Call, window: Any) -> None:
    def measure() -> Any:
        update(assignments := _Assignments(window))
        return assignments.made

    for name, value in gate.read(_DENSITY, measure):
        as_game(setattr, window, name, value)


def _on_message(plain: Call, watch: Any, handle: int, message: int, /, *details: Any) -> Any:
    if message == _WM_DPICHANGED and not gate.is_replay:
        give_up("the DPI of Kivy's window has changed, which cannot be recorded")
    return as_game(plain, watch, handle, message, *details)


def declare_filter(module: Any) -> None:
    """Kivy takes a new size, and runs a whole frame, from within whichever call of SDL's has noticed it."""
    plain = module.WindowSDL._event_filter
    gate.callbacks[FILTERED] = lambda event: as_game(plain, module.EventLoop.window, *event)
    intercept(module.WindowSDL, "_event_filter", _on_filter)


def _on_filter(plain: Call, window: Any, /, *event: Any) -> Any:
    if not gate.is_in_door or not window.initialized:
        return as_game(plain, window, *event)
    return 0 if gate.is_catching_up else gate.call_back(FILTERED, event, plain, window, *event)
