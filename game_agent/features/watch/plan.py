"""How a live watch hears of writes just now: by checks, through a class, or by a look after every line."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from ...world.ticks import ticks
from .coverage import Need
from .statements import ANY_KEY, How
from .watched import Watched
from .ways import Ways
from .write_hooks import Aim, Target


class Plan:
    def __init__(self, watch: Watched, is_games: Callable[[FunctionType], bool]) -> None:
        self.watch, self.need = watch, Need()
        self.trusts_checks = True  # until a change has gone past them
        self.tries_class = False  # after that, in case its class hears of the next one
        self._ways = Ways(watch.path, is_games)
        self.follow(watch.path.walk(), has_changed=True)

    def walk(self) -> tuple[list[Any], bool]:
        """As its path does. True if the same objects can change it as before, so `follow` has no news."""
        if self.trusts_checks and (chain := self._ways.retrace()):
            return chain, self._ways.hold_for(chain)
        return self.watch.path.walk(), False

    @property
    def has_items(self) -> bool:
        """Then a change may bring new objects."""
        return self._ways.has_items

    def follow(self, chain: list[Any], *, has_changed: bool) -> bool:
        """Whether other objects can now change it."""
        return self.trusts_checks and self._ways.follow(chain, has_changed=has_changed)

    def look_at_classes(self) -> None:
        """Before the next `follow`, since a reload may have changed them."""
        self._ways.forget()

    @property
    def uses_checks(self) -> bool:
        """They rely on the look at a tick's end, for what they miss."""
        ways = self._ways
        can_serve = ways.are_known and bool(self.watch.slow or not ways.hooked)
        return can_serve and self.trusts_checks and ticks.count > 0

    def current_need(self) -> Need | None:
        need = self.need
        need.takes_lines = bool(self.watch.slow)
        need.targets = self._ways.checked if self.uses_checks else []
        return need if self.trusts_checks and (need.targets or need.kinds) else None

    @property
    def slow(self) -> str:
        """Why it has to be looked at after every line, if it has."""
        return self.watch.slow and (self.need.gap if self.uses_checks else self.watch.slow)

    @property
    def hooked(self) -> list[Target]:
        if self.slow:
            return self.watch.targets if self.tries_class else []
        return self._ways.hooked if self.uses_checks and not self.need.gap else self.watch.targets

    def is_hit_by(self, aim: Aim) -> bool:
        """Whether such a write is one of those that the watch listens for."""
        address, sign = aim
        if sign is None:
            return any(target.address == address for target in self.watch.targets)
        wanted = {sign, ANY_KEY} if sign[0] is How.KEY else {sign}
        return any(it.address == address and not wanted.isdisjoint(signs) for signs, it in self.need.targets)

    def miss(self) -> None:
        """It has changed, and nothing told of that."""
        self.tries_class = self.uses_checks and not (self.watch.slow or self.hooked)
        self.watch.is_elusive, self.trusts_checks = True, False

    def hear_from_class(self) -> None:
        self.watch.is_elusive = self.tries_class = False
