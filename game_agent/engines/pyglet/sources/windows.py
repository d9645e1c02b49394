"""A window's calls to the platform. A replay makes none of them, and draws in a window that nobody sees."""

from functools import partial
from typing import TYPE_CHECKING, Any

from ...kit import as_game, gate, intercept
from ..versions import show_pointer_name
from .doors import Call, Doors
from .events import Events
from .things import State, Values

if TYPE_CHECKING:
    from .hidden import Hidden

_LABEL, _CLOSES = "pyglet.window", "the closing of a window"
_SETTERS = ("set_visible", "set_exclusive_mouse", "set_exclusive_keyboard")  # `BaseWindow` notes
_REQUESTS = (
    *("activate", "minimize", "maximize", "set_location", "_recreate"),
    *("set_mouse_position", "set_mouse_passthrough", "set_clipboard_text"),
)


class _WindowState(State):
    def __init__(self, hidden: "Hidden | None") -> None:
        mouse = "_mouse_x", "_mouse_y", "_mouse_in_window"
        super().__init__("_width", "_height", "_dpi", "_visible", "_allow_dispatch_event", *mouse)
        self._hidden = hidden

    def read(self, thing: Any) -> Values:
        """On X11 pyglet keeps `pressed_keys`, which is also a likely name for a set of the game's own."""
        keys = getattr(thing, "pressed_keys", None)
        symbols = [each for each in keys if type(each) is int] if type(keys) is set else None
        return *super().read(thing), symbols

    def write(self, thing: Any, values: Values) -> None:
        super().write(thing, values)
        if (symbols := values[-1]) is not None:
            keys = vars(thing).setdefault("pressed_keys", set())
            if type(keys) is set and (keys or symbols):
                for symbol in [each for each in keys if type(each) is int and each not in symbols]:
                    keys.discard(symbol)
                keys.update(symbols)
        if self._hidden:
            self._hidden.fit(thing)


class WindowSources:
    def __init__(self, module: Any, doors: Doors, events: Events) -> None:
        platform, base = module.Window, module.BaseWindow
        self._things, self._events, self._close_base = doors.things, events, base.close
        self._hidden: Hidden | None = None
        if gate.is_replay:
            from . import hidden

            self._hidden = hidden.Hidden(module)
        self._name = doors.things.namer("window", _WindowState(self._hidden))

        declare = partial(doors.declare, platform, label=_LABEL)
        for name in _SETTERS:
            declare(name, replayed=getattr(base, name))
        declare("set_vsync", replayed=partial(_note_vsync, base.set_vsync))
        for name in (*_REQUESTS, show_pointer_name()):
            if hasattr(platform, name):
                declare(name)
        declare("dispatch_events", replayed=events.give_rest_of_queue, lets_events_in=True)
        declare("dispatch_pending_events", replayed=events.give_rest_of_queue)
        declare("set_size", replayed=base.set_size, lets_events_in=True)
        declare("get_location", otherwise=(0, 0))
        declare("get_clipboard_text", otherwise="", holds="the clipboard's text")
        declare("_create")
        intercept(platform, "_create", self._on_create)
        if not self._hidden:
            intercept(base, "close", self._on_closing)
        # A closed window is closed again when it is freed, which depends on the platform's references.
        declare("close", replayed=self._close, when=lambda window: window._context)
        gate.callbacks[_CLOSES] = lambda number: self._close(self._things.get(number))

    def _on_create(self, create: Call, window: Any) -> None:
        if self._things.number_of(window) is None:
            if (number := self._name(window)) is not None:
                self._things.watched.append(number)
            if self._hidden:
                self._hidden.create(window)
            else:
                self._events.meet_window(window)
        as_game(create, window)

    def _on_closing(self, close: Call, window: Any) -> None:
        """What is left when the platform has closed a window, and which the game hears of."""
        if gate.is_in_door and (number := self._things.number_of(window)) is not None:
            gate.call_back(_CLOSES, number, close, window)
        else:
            as_game(close, window)

    def _close(self, window: Any) -> None:
        if self._hidden and window is not None and window._context:
            self._hidden.destroy(window)
            gate.call_back(_CLOSES, None, self._close_base, window)


def _note_vsync(note: Call, window: Any, vsync: bool) -> None:
    note(window, vsync)
    if "_view_hwnd" in vars(window):  # where Windows keeps it
        window._interval = vsync
