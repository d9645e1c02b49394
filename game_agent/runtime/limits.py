"""The limits that the game has met. The user hears of each once, when it is met."""

from collections.abc import Callable

from . import forks
from .console import say

_MOST_LIMITS = 100  # some name a function or a program, of which a game may have any number


class Limits:
    def __init__(self) -> None:
        self.met: dict[str, object] = {}
        self.tell_host: Callable[[], bool] = lambda: False  # False if there is none
        forks.repair.add(self.met.clear)

    def explain(self, limit: str) -> None:
        """From any thread. With no host it goes to the console, and to a host that joins later."""
        if limit not in self.met and len(self.met) < _MOST_LIMITS:
            is_first = self.met.setdefault(limit, mark := object()) is mark
            if is_first and not self.tell_host():
                say(limit)


limits = Limits()
explain = limits.explain
