"""Events, and with each reading the keys and the mouse, if those have changed."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from ...kit import CffiLibrary, Nature, Source, gate, give_up
from ..event import Event
from ..events import Events
from ..frames import Call
from ..window import open_windows

_SEED = Source("tcod.seed", Nature.STREAM)


class Input:
    def __init__(self, library: CffiLibrary, events: Events) -> None:
        self._library, self._c, self._events = library, library.plain, events
        self.fed: Callable[[Event], object] = lambda event: None
        self._saved_state = events.state.shown
        self._wants_seed = False
        for function, name, spare in (
            ("SDL_PollEvent", "poll", False),
            ("SDL_PumpEvents", "pump", None),
            ("SDL_WaitEvent", "wait", True),
            ("SDL_WaitEventTimeout", "wait", True),
        ):
            ways: Any = {"save": self._save, "load": self._load, "spare": partial(_spare, spare)}
            source = Source(f"tcod.event.{name}", Nature.STREAM, holds="typed text", **ways)
            gate.declare(library.functions, function, source)
        self._seed(gate.read(_SEED, lambda: int(time.time())))
        if open_windows(library):
            give_up("tcod's window was opened before the recording began")

    def _seed(self, seed: int) -> None:
        """Of the generator that libtcod uses where it is given none, and would seed from the date."""
        c = self._c
        seeded = c.TCOD_random_new_from_seed(c.TCOD_RNG_CMWC, seed)
        c.TCOD_random_restore(c.TCOD_random_get_instance(), seeded)
        c.TCOD_random_delete(seeded)

    def freshen_chance(self) -> None:
        """At the next reading, which takes the seed along."""
        self._wants_seed = True

    def _save(self, result: bool | None, into: Any = None, /, *args: object) -> object:
        news: dict[str, Any] = {}
        if result and into:
            news["event"] = Event.copy_of(self._library, into).save()
        if (state := self._events.state.shown) != self._saved_state:
            news["state"] = self._saved_state = state
        if self._wants_seed:
            self._wants_seed, news["seed"] = False, time.time_ns() % 2**32
            self._seed(news["seed"])
        return [result, news] if news else result

    def _load(self, data: Any, call: Call, into: Any = None, /, *args: object) -> Any:
        result, news = data if type(data) is list else (data, {})
        if "state" in news:
            self._events.state.show(news["state"])
        if "seed" in news:
            self._seed(news["seed"])
        if "event" in news and into:
            self._events.give(event := Event.load(self._library, news["event"]), into)
            self._follow(event)
            self.fed(event)
        return result

    def _follow(self, event: Event) -> None:
        if event.name == "WINDOW_RESIZED" and len(windows := open_windows(self._library)) == 1:
            self._c.SDL_SetWindowSize(windows[0], event.part.data1, event.part.data2)
            self._c.SDL_SyncWindow(windows[0])
            self._c.SDL_FlushEvents(self._c.SDL_EVENT_FIRST, self._c.SDL_EVENT_LAST)


def _spare(result: bool | None, last: object, call: Call, into: Any = None, /, *args: object) -> bool | None:
    return False if into else result
