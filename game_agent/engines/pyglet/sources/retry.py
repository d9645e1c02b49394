"""pyglet in a retry. Its windows are real from the start, but their input is the recording's."""

import sys
from functools import partial
from typing import Any

from ...kit import Retry, gate, nothing, really
from ..versions import swap_name
from ..windows import Windows, open_windows
from .doors import Call, Doors, definers
from .events import DRAW, EVENT, GAMES_OWN, OVERRIDDEN, Events, draw_for_screen

_PUMPS = ("window.dispatch_events", "window.dispatch_pending_events", "app.dispatch_posted_events")
_FINDERS = ("get_devices", "get_joysticks", "get_controllers", "ControllerManager.get_controllers")
_LEFT_OUT = ("set_mouse_position", "set_clipboard_text", "minimize", "activate")
# These come from the real window, whose size today's code chooses.
_OF_THE_WINDOW = (
    "_on_internal_resize",
    "on_resize",
    "_on_internal_scale",
    "on_scale",
    "on_expose",
    "on_move",
)
_ENDINGS = {  # of what is held or lost, with the part of the event that names it
    "on_key_press": ("on_key_release", slice(1, 2)),
    "on_mouse_press": ("on_mouse_release", slice(3, 4)),
    "on_deactivate": ("on_activate", slice(0)),
    "on_hide": ("on_show", slice(0)),
}
_NAMED_BY = dict(_ENDINGS.values())
_GIVERS: dict[str, Call] = {
    EVENT: lambda *event: sys.modules["pyglet.event"].EventDispatcher.dispatch_event(*event),
    OVERRIDDEN: lambda thing, *event: type(thing).dispatch_event(thing, *event),
    DRAW: draw_for_screen,
}


class PygletRetry:
    def __init__(self, retry: Retry, doors: Doors, events: Events, windows: Windows) -> None:
        self._retry, self._things, self._events, self._windows = retry, doors.things, events, windows
        self._numbers: dict[int, int] = {}  # today's, by the recorded ones
        self._states: dict[int, dict[str, Any]] = {}  # as recorded, by today's numbers
        self._endings: dict[object, tuple[int, tuple[Any, ...]]] = {}
        self._postponed: dict[object, Call] = {}
        self._swaps: dict[type, Call] = {}  # by the class of context
        self._is_giving = False
        retry.use(really, "pyglet.window.", "pyglet.display.", "pyglet.app.post_event")
        retry.use(really, "pyglet.input.", "pyglet.input.ControllerManager.")
        retry.find_real_gamepads(*(f"pyglet.input.{name}" for name in _FINDERS))
        retry.use(really, "a new control of pyglet's", "a new controller manager of pyglet's")
        for name in ("a new window of pyglet's", "a new player of pyglet's"):
            retry.use(partial(self._number, name), name)
        for name in (f"pyglet.{each}" for each in _PUMPS):
            retry.use(partial(self._pump, name), name)
        retry.use(self._step, "pyglet.app.step")
        retry.use(self._create, "pyglet.window._create")
        retry.use(self._read_clipboard, "pyglet.window.get_clipboard_text")
        retry.use(nothing, *(f"pyglet.window.{name}" for name in _LEFT_OUT))
        for name in ("set_exclusive_mouse", "set_exclusive_keyboard"):
            retry.use(partial(self._postpone, name), f"pyglet.window.{name}")
        retry.callbacks |= dict.fromkeys(GAMES_OWN, nothing)  # the real loop has these
        retry.callbacks |= {label: partial(self._give, give) for label, give in _GIVERS.items()}
        retry.patcher.replace(events, "lets_in", self._lets_in)
        retry.patcher.after_import("pyglet.media.drivers", self._silence)
        retry.showing.add(self._show)
        retry.arriving.add(self._hand_over)

    def _number(self, name: str, fed: Call, call: Call, thing: object) -> int:
        number: int = call(thing)
        self._numbers[self._retry.recorded(name) or -number] = number
        return number

    # Input.

    def _step(self, fed: Call, call: Call, loop: object, timeout: float | None = None) -> Any:
        return self._pump("pyglet.app.step", fed, call, loop, 0)

    def _pump(self, name: str, fed: Call, call: Call, /, *args: Any) -> Any:
        result = really(fed, call, *args)
        if not (recorded := self._retry.recorded(name)):
            return result
        self._follow(recorded[1])
        return recorded[0]

    def _lets_in(self, name: str) -> bool:
        was_giving, self._is_giving = self._is_giving, False
        return was_giving or name in _OF_THE_WINDOW

    def _give(self, give: Call, data: list[Any]) -> None:
        recorded, event, changes, _ = data
        self._follow(changes)
        if event[0] == "on_connect":
            self._retry.tell_of_gamepad()
        thing = self._things.get(number := self._numbers.get(recorded, 0))
        if thing is None or event[0] in _OF_THE_WINDOW or any(type(each) is dict for each in event):
            return
        self._note_held(number, tuple(event))
        was_allowed = vars(thing).get("_allow_dispatch_event", False)
        if is_window := number in self._things.watched:
            thing._allow_dispatch_event = self._states.get(number, {}).get("_allow_dispatch_event", False)
        self._is_giving = True
        try:
            give(thing, *event)
        finally:
            self._is_giving = False
            if is_window:
                thing._allow_dispatch_event = was_allowed

    def _follow(self, changes: list[list[Any]]) -> None:
        """The pointer's place, and a size that the player has chosen."""
        resized = set()
        for recorded, place, value in changes:
            number = self._numbers.get(recorded, 0)
            if name := self._things.name_of_state(number, place):
                self._states.setdefault(number, {})[name] = value
                resized |= {number} if name in ("_width", "_height") else set()
        for number, state in self._states.items():
            if (window := self._things.get(number)) is not None and window._context:
                vars(window).update({name: it for name, it in state.items() if name.startswith("_mouse")})
                size = state.get("_width", window._width), state.get("_height", window._height)
                if number in resized and size != (window._width, window._height):
                    sys.modules["pyglet.window"].Window.set_size(window, *size)

    def _note_held(self, number: int, event: tuple[Any, ...]) -> None:
        if event[0] in _ENDINGS:
            ending, part = _ENDINGS[event[0]]
            self._endings[number, ending, event[part]] = number, (ending, *event[1:])
        elif event[0] in _NAMED_BY:
            self._endings.pop((number, event[0], event[_NAMED_BY[event[0]]]), None)

    def _read_clipboard(self, fed: Call, call: Call, window: object) -> str:
        return str((self._retry.recorded("pyglet.window.get_clipboard_text") or [""])[0])

    def _postpone(self, name: str, fed: Call, call: Call, window: Any, /, *args: Any, **kwargs: Any) -> None:
        self._postponed[name] = lambda: window._context and call(window, *args, **kwargs)

    # Picture and sound.

    def _create(self, fed: Call, call: Call, window: Any) -> None:
        """A swap may wait for the screen."""
        really(fed, call, window)
        if (kind := type(window._context)) not in self._swaps:
            swap = self._swaps[kind] = getattr(kind, swap_name())
            # An `FPSDisplay` of pyglet 3 keeps what it finds here.
            self._retry.patcher.stand_in(
                kind, swap_name(), lambda it: None if gate.is_catching_up else swap(it)
            )

    def _show(self) -> None:
        for window in open_windows():
            if swap := self._swaps.get(type(window._context)):
                swap(window._context)

    def _silence(self, drivers: Any) -> None:
        for name in ("play", "_play_group"):
            for kind in list(definers(drivers.base.AbstractAudioPlayer, name)):
                self._retry.patcher.stand_in(kind, name, lambda *args: None)

    def _hand_over(self) -> None:
        for number, event in self._endings.values():
            if number in self._things.watched:
                self._windows.tell_later(self._things.get(number), event)
        for call in self._postponed.values():
            call()
        self._postponed.clear()
        for thing in map(self._things.get, self._numbers.values()):
            if getattr(thing, "_audio_player", None) and thing.playing:
                gate.unrecorded(_sound_from_now, thing)


def _sound_from_now(player: Any) -> None:
    time = player._timer.get_time()
    player.last_seek_time = time = min(time, player.source.duration or time)
    player.source.seek(time)
    for step in ("clear", "prefill_audio", "play"):
        getattr(player._audio_player, step)()
