"""How a live watch hears of writes just now: by checks, through a class, or by a look after every line."""

from collections.abc import Callable
from types import FunctionType
from typing import Any

from ...world.ticks import ticks
from .coverage import Need
from .snapshots import is_atom
from .watched import Watched
from .ways import Ways
from .write_hooks import Target


class Plan:
    def __init__(self, watch: Watched, is_games: Callable[[FunctionType], bool]) -> None:
        self.watch, self.need = watch, Need()
        self.trusts_checks = True  # until a change has gone past them
        self.tries_class = False  # after that, in case its class hears of the next one
        self._ways = Ways(watch.path, is_games)
        self._has_atom = False
        self.follow(watch.path.walk(), has_changed=True)

    def walk(self) -> tuple[list[Any], bool]:
        """As its path does. True if all is as before but perhaps the value, which is and was an atom."""
        if self.trusts_checks and (chain := self._ways.retrace()):
            return chain, self._has_atom and is_atom(chain[-1])
        return self.watch.path.walk(), False

    def follow(self, chain: list[Any], *, has_changed: bool) -> bool:
        """Whether other objects can now change it."""
        self._has_atom = is_atom(chain[-1])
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

    def miss(self) -> None:
        """It has changed, and nothing told of that."""
        self.tries_class = self.uses_checks and not (self.watch.slow or self.hooked)
        self.watch.is_elusive, self.trusts_checks = True, False

    def hear_from_class(self) -> None:
        self.watch.is_elusive = self.tries_class = False
