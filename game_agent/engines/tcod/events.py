"""The game's events. They wait in a queue of ours, so that a stop can empty SDL's and sort what it finds."""

import math
from collections import deque
from functools import partial
from typing import Any

from ..kit import CffiLibrary, EngineServices, StoppedWindow
from .clock import Clock
from .event import Event
from .frames import Call
from .state import State
from .window import Window

_SLICE_SECONDS = 0.03  # of a wait, after which it looks whether the game has been stopped
_DROPPED = ("MOUSE_MOTION", "MOUSE_WHEEL", "TEXT_", "FINGER", "PEN_", "PINCH", "JOYSTICK_BALL")
_PAIRS = (
    ("WINDOW_FOCUS_GAINED", "WINDOW_FOCUS_LOST"),
    ("WINDOW_MOUSE_ENTER", "WINDOW_MOUSE_LEAVE"),
    ("WINDOW_RESTORED", "WINDOW_MINIMIZED"),
    ("WINDOW_SHOWN", "WINDOW_HIDDEN"),
)
_FIRST_OF_PAIR = {name: pair[0] for pair in _PAIRS for name in pair}
OWN_READERS = (  # of SDL's queue, in native code
    "TCOD_sys_check_for_event TCOD_sys_wait_for_event TCOD_console_check_for_keypress_wrapper "
    "TCOD_console_wait_for_keypress_wrapper TCOD_console_credits SDL_PeepEvents SDL_HasEvent SDL_HasEvents "
    "SDL_FlushEvent SDL_FlushEvents SDL_FilterEvents"
)
_OF_DESKTOP = "SDL_((Pump|Poll|Wait)Event.*|[A-Z][a-z]+Window|SetWindow.*)|TCOD_context_(new|delete)"
_WAITS = "the game waits for the player in `tcod.event.wait`, so a step ends only after its next event"
_WATCHED = "a function of `tcod.event.add_watch` hears nothing of what happens in a stop"


class Events(StoppedWindow[Event]):
    def __init__(self, library: CffiLibrary, services: EngineServices, clock: Clock) -> None:
        super().__init__(services)
        self._library, self._c, self._clock = library, library.plain, clock
        self.window, self.state = Window(library, services), State(library, services)
        self.due: deque[Event] = deque()
        self._given: deque[Event] = deque(maxlen=256)  # the game may still read their texts
        self._watches: list[tuple[Any, Any]] = []
        self._is_waiting = False
        self._is_in_batch = False  # which a poll ends with "no event", as SDL's own does
        self._found = library.ffi.new("SDL_Event *")
        wrap = partial(library.wrap, services.patcher)
        wrap("SDL_PollEvent", self._poll)
        wrap("SDL_PumpEvents", lambda call: self._pull())
        wrap("SDL_WaitEvent SDL_WaitEventTimeout", partial(services.clock.waiting, self._wait))
        wrap(OWN_READERS, self._on_own_reader)
        wrap("SDL_AddEventWatch", partial(self._on_watch, True))
        wrap("SDL_RemoveEventWatch", partial(self._on_watch, False))
        services.keep_on_main_thread(library.functions, _OF_DESKTOP)
        services.patcher.on_undo(self._put_back)

    # The game's calls.

    def _poll(self, poll: Call, into: Any) -> bool:
        if not self._is_in_batch:
            self._pull()
        self._is_in_batch = bool(self.due)
        return self._give_next(into)

    def _wait(self, wait: Call, into: Any, milliseconds: int = -1) -> bool:
        was_waiting, self._is_waiting = self._is_waiting, True
        try:
            return bool(self._c.SDL_WasInit(self._c.SDL_INIT_EVENTS)) and self._wait_for(into, milliseconds)
        finally:
            self._is_waiting = was_waiting

    def _wait_for(self, into: Any, milliseconds: int) -> bool:
        services = self.services
        end = services.waits.now() + milliseconds / 1000 if milliseconds >= 0 else math.inf
        while True:
            services.between_ticks()
            self._pull()
            if self.due or (left := end - services.waits.now()) <= 0:
                self._is_in_batch = bool(self.due)
                return self._give_next(into)
            if end == math.inf and services.is_stepping():
                services.explain(_WAITS)
            self._c.SDL_WaitEventTimeout(self._library.ffi.NULL, math.ceil(min(left, _SLICE_SECONDS) * 1000))

    def _give_next(self, into: Any) -> bool:
        if (has_one := bool(self.due)) and into:
            self.give(self.due.popleft(), into)
        return has_one

    def give(self, event: Event, into: Any) -> None:
        into[0] = event.whole[0]
        self._given.append(event)

    def _on_own_reader(self, read: Call, /, *args: Any) -> Any:
        self._pull()
        self._put_back()
        return read(*args)

    def _put_back(self) -> None:
        while self.due:
            self._given.append(event := self.due.popleft())
            self._c.SDL_PushEvent(event.whole)

    def _on_watch(self, is_added: bool, call: Call, /, *watch: Any) -> Any:
        self._watches[:] = [it for it in self._watches if it != watch] + [watch] * is_added
        return call(*watch)

    # SDL's queue.

    @property
    def _is_in_stop(self) -> bool:
        """One may begin while the game waits, a moment before this thread learns of it."""
        return self.is_stopped or (self._is_waiting and self.services.clock.is_held)

    def _pull(self) -> None:
        self.sort_new_events()
        if self._is_in_stop:
            return
        if self.window.is_free or self.held or self.held_while_away:
            self.settle()
        if not self.is_away:
            self.state.follow_sdl()

    def sort_new_events(self, *, reports_keys: bool = True) -> None:
        if not self._c.SDL_WasInit(self._c.SDL_INIT_EVENTS):
            return
        while self._c.SDL_PollEvent(self._found):
            event = Event.copy_of(self._library, self._found)
            event.part.timestamp = self._clock.as_game_time(event.part.timestamp)
            if event.name.startswith("KEY_") and (key := self.state.own_key(event.part.scancode)):
                if reports_keys and event.part.down and not event.part.repeat:
                    self.services.key_pressed(key)
            elif self._is_in_stop or self.is_away:
                self._hold_back(event)
            elif not (self.window.is_free and event.name == "MOUSE_MOTION"):
                self.due.append(event)

    def _hold_back(self, event: Event) -> None:
        name, part = event.name, event.part
        if name.startswith("KEY_"):
            if not part.repeat:
                self.held_while_away.toggle(part.scancode, part.down, event)
        elif name.startswith("MOUSE_BUTTON"):
            self.held_while_away.toggle(("button", part.button), part.down, event)
            if self.is_stopped and part.button == 1 and not part.down:
                keys = self._c.SDL_KMOD_CTRL | self._c.SDL_KMOD_SHIFT | self._c.SDL_KMOD_GUI
                self.services.clicked(part.x, part.y, bool(self._c.SDL_GetModState() & keys))
        elif first := _FIRST_OF_PAIR.get(name):
            self.held_while_away.toggle((first, part.windowID), name == first, event)
            if first == "WINDOW_FOCUS_GAINED":
                self.is_away = name != first
        elif name.endswith(("BUTTON_DOWN", "BUTTON_UP")) and not name.startswith(_DROPPED):
            pad = event.whole.jbutton  # which needs no focus
            self.held.toggle((name[0], pad.which, pad.button), pad.down, event)
        elif name.endswith(("AXIS_MOTION", "HAT_MOTION")):
            self.held.keep_last((name, event.whole.jaxis.which, event.whole.jaxis.axis), event)
        elif name.startswith("WINDOW_"):
            self.held.keep_last((name, part.windowID), event)
        elif not name.startswith(_DROPPED):
            self.held.keep(event)

    def settle(self) -> None:
        for event in self.take_held():
            event.part.timestamp = self._clock.now()
            self.due.append(event)
        if self.runs_freely():
            self.window.give_back(self.sort_new_events)

    # In a stop.

    def keep_unread(self) -> None:
        for watch in self._watches:
            self.services.explain(_WATCHED)
            self._c.SDL_RemoveEventWatch(*watch)
        self.restore.callback(self._add_watches)
        self.sort_new_events(reports_keys=False)

    def _add_watches(self) -> None:
        for watch in self._watches:
            self._c.SDL_RemoveEventWatch(*watch)  # the user may have added it in this stop
            self._c.SDL_AddEventWatch(*watch)

    def free(self) -> None:
        for forget in self.window.keep_pictures():
            self.restore.callback(forget)
        self.window.free()

    def pump(self) -> None:
        self.sort_new_events()

    def pointer(self) -> tuple[float, float] | None:
        return self.window.pointer()
