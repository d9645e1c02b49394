"""The event queue. A replay leaves SDL's own alone.

Each call that pumps is stored as [result, resizes], and an event as [type, attributes or ticket].
"""

from functools import partial
from typing import Any

from ...kit import Nature, Source, gate
from ..frames import Frames
from .keys import Keys
from .posted import Posted
from .surfaces import Surfaces
from .tables import Call, arguments
from .windows import Windows

PUMPS = ("get", "poll", "wait", "peek", "clear", "pump")
TURNS = ("get", "poll", "wait", "pump")  # of the game's loop


class Events:
    def __init__(self, pygame: Any, frames: Frames, surfaces: Surfaces, windows: Windows, keys: Keys) -> None:
        self._pygame, self._frames = pygame, frames
        self._surfaces, self._windows, self._keys = surfaces, windows, keys
        self._event_type = pygame.event.EventType
        self._posted = Posted(pygame)

    def declare(self) -> None:
        self._posted.declare_post()
        self._posted.declare_timers()
        for name in PUMPS:
            source = Source(
                f"pygame.event.{name}",
                Nature.STREAM,
                save=partial(self._save, name),
                load=partial(self._load, name),
                spare=partial(self._spare, name),
                holds="typed text",
            )
            gate.declare(self._pygame.event, name, source)

    def from_outside(self, kind: int, details: dict[str, Any]) -> Any:
        if details.get("window"):
            details["window"] = self._windows.find(details["window"])
        if kind == self._pygame.WINDOWSIZECHANGED:
            self._frames.lose_pixels()
        self._keys.hear(kind, details)
        return self._event_type(kind, details)

    def _save(self, name: str, result: Any, /, *args: Any, **kwargs: Any) -> list[Any]:
        if name == "get":
            data: Any = list(map(self._save_event, result))
        elif name == "peek":  # with no types, plain pygame gives the next event
            found = self._save_event(result, is_taken=False) if type(result) is self._event_type else result
            data = [found, arguments(*args, **kwargs)]
        else:
            data = None if result is None else self._save_event(result)
        if self._posted.stopped and _has_emptied(name, result, args, kwargs):
            self._posted.queue_is_empty()
        return [data, self._surfaces.take_resizes()]

    def _save_event(self, event: Any, *, is_taken: bool = True) -> list[Any]:
        details = event.dict
        if ticket := self._posted.ticket_of(details):
            if is_taken:
                self._posted.has_come(ticket)
            return [event.type, ticket]
        if details.get("window") is not None:
            details = details | {"window": id(details["window"])}
        return [event.type, details]

    def _load(self, name: str, stored: list[Any], call: Call, /, *args: Any, **kwargs: Any) -> Any:
        data, resizes = stored
        if resizes:
            self._surfaces.resize(resizes)
        if name in TURNS:
            self._frames.turn()
        if name == "get":
            result: Any = [self._load_event(*each) for each in data]
        elif name == "peek":
            result = self._load_event(*data[0], is_taken=False) if type(data[0]) is list else data[0]
        else:
            result = None if data is None else self._load_event(*data)
        if has_emptied := _has_emptied(name, result, args, kwargs):
            self._posted.queue_is_empty()
        has_skipped = name == "clear" or (name == "get" and not has_emptied)
        self._keys.after_pump(has_emptied=has_emptied, has_skipped=has_skipped)
        return result

    def _load_event(self, kind: int, stored: Any, *, is_taken: bool = True) -> Any:
        if type(stored) is dict:
            return self.from_outside(kind, stored)
        details = self._posted.details_of(stored)
        if details is None and gate.tape:
            gate.tape.give_up("the recorded run got an event here that the replay has not posted")
        if is_taken:
            self._posted.has_come(stored)
        return self._event_type(kind, details)

    def _spare(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        nothing = self._event_type(self._pygame.NOEVENT)
        return {"get": [], "poll": nothing, "wait": nothing, "peek": False}.get(name)


def _has_emptied(name: str, result: Any, args: object, kwargs: object) -> bool:
    return not (args or kwargs) if name in ("get", "clear") else name in ("poll", "wait") and not result
