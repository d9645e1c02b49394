"""Timers that the game set before `attach()`. pygame tells of none, so they run on through a stop.

Their events are those of the game's own types that nobody has posted. Each is held back until game time
has come to the true time at which it arrived.
"""

import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

from ..kit import EngineServices, true_time
from .frames import Frames
from .timers import Timers

_Call = Callable[..., Any]
_RUNS_ON = (
    "a pygame timer that the game set before attach() runs on through stops; its events wait for game time "
    "only if their type is USEREVENT or above, and `event.peek` sees them early; attach earlier"
)


class EarlyTimers:
    def __init__(self, pygame: Any, services: EngineServices, frames: Frames, timers: Timers) -> None:
        self._pygame, self._timers, self._services = pygame, timers, services
        self._unread = services.game_modules.modules()  # those that may have set one
        self._now = services.clock.dial(true_time).read_without_loan
        self._posted: Counter[int] = Counter()  # by the id of an event's dict, which pygame hands back
        frames.get_events = partial(self._get, frames.get_events)
        timers.post = partial(self._post, timers.post)
        services.wrap(pygame.event, "post", self._post)
        services.wrap(pygame.event, "get", self._get)
        services.wrap(pygame.event, "poll", self._poll)
        services.wrap(pygame.event, "wait", self._wait)

    def on_stop(self) -> None:
        """An event of another type looks like real input, so only the game's source can give a sign of it."""
        if self._services.clock.is_frozen:
            modules, self._unread = self._unread, []
            if any(map(_may_set_timer, modules)):
                self._services.explain(_RUNS_ON)

    def _post(self, post: _Call, event: Any, /) -> Any:
        if getattr(event, "type", 0) >= self._pygame.USEREVENT:
            self._posted[id(event.dict)] += 1
        return post(event)

    def _get(self, get: _Call, /, *args: Any, **kwargs: Any) -> list[Any]:
        return [each for each in get(*args, **kwargs) if self._is_due(each)]

    def _poll(self, poll: _Call) -> Any:
        while not self._is_due(event := poll()):
            pass
        return event

    def _wait(self, wait: _Call, /, timeout: int = 0) -> Any:
        end = self._now() + timeout / 1000
        while not self._is_due(event := wait(timeout)):
            if timeout > 0:
                timeout = max(round((end - self._now()) * 1000), 1)
        return event

    def _is_due(self, event: Any) -> bool:
        if event.type < self._pygame.USEREVENT:
            return True
        if count := self._posted.pop(address := id(event.dict), 0):
            if count > 1:
                self._posted[address] = count - 1
            return True
        arrived_at = true_time()
        if arrived_at <= self._now() or event.type in self._timers.kinds or event.type in _ends_of_sounds():
            return True
        self._timers.post_at(event, arrived_at)
        return False


def _may_set_timer(module: ModuleType) -> bool:
    try:
        with open(vars(module).get("__file__", ""), "rb") as source:
            return b"set_timer" in source.read()
    except OSError:  # as in a frozen game
        return True


def _ends_of_sounds() -> set[int]:
    mixer = sys.modules.get("pygame.mixer")
    if not mixer or not mixer.get_init():
        return set()
    return {
        each.get_endevent() for each in (mixer.music, *map(mixer.Channel, range(mixer.get_num_channels())))
    }
