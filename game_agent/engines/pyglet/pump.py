"""Reads the desktop's events on the debugger's behalf, without letting pyglet run the game."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from threading import get_ident
from typing import Any

from .versions import current_context

_Call = Callable[..., Any]
# Windows and macOS keep the pump to themselves while a window is dragged, so pyglet turns its loop in there.
_OF_LOOP = ("idle", "enter_blocking")
_OF_PLATFORM = ("_timer_func", "start", "nsapp_step")  # `start` would end the timer of a drag that is on
_OF_WINDOW = ("_display_link_tick",)


def pump_quietly(windows: list[Any], dispatch_events: _Call) -> None:
    """Each event still goes to its window's `dispatch_event`."""
    app, current = sys.modules["pyglet.app"], current_context()
    with ExitStack() as undo:
        for loop, names in ((app.event_loop, _OF_LOOP), (app.platform_event_loop, _OF_PLATFORM)):
            undo.enter_context(_shadowed(loop, **_muted(loop, names)))
        # One window's pump serves them all on Windows. What was queued before the stop is the game's.
        for window in windows:
            no_queue = {"_event_queue": deque(), "_enable_event_queue": False, "_allow_dispatch_event": True}
            undo.enter_context(_shadowed(window, **no_queue, **_muted(window, _OF_WINDOW)))
        for window in windows:
            if is_x11(window):
                sys.modules["pyglet.window.xlib"].xlib.XSync(window._x_display, False)
            dispatch_events(window)
    if current and current is not current_context():  # a window that is resized makes its own current
        current.set_current()


def is_x11(window: Any) -> bool:
    return "_x_display" in vars(window)


def _muted(owner: Any, names: tuple[str, ...]) -> dict[str, _Call]:
    """Stand-ins for the methods that it has, which do nothing on this thread."""
    known = [name for name in names if vars(owner).get(name) or hasattr(type(owner), name)]
    return {name: partial(_unless_on, get_ident(), getattr(owner, name)) for name in known}


def _unless_on(thread: int, method: _Call, /, *args: Any) -> Any:
    return None if get_ident() == thread else method(*args)


@contextmanager
def _shadowed(owner: Any, **values: object) -> Iterator[None]:
    own = vars(owner)
    before = {name: own[name] for name in values if name in own}
    own.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            own.pop(name, None)
        own.update(before)
