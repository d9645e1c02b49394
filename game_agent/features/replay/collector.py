"""A replay collects at other times, so what a `__del__` or a callback reads has no place in the order."""

import gc
import sys
from threading import get_ident
from typing import Any

from ...world.collections import collections
from ...world.gate import gate
from ...world.tape import Lane
from .weak_containers import WeakContainers


class Collector:
    """The game gets a `gc.callbacks` of its own, which we copy into Python's for each phase."""

    def __init__(self, weak: WeakContainers) -> None:
        self._weak = weak
        self._pythons: list[Any] = gc.callbacks
        self._games = gc.callbacks[:]
        self._was_aside: list[tuple[Lane, bool, bool]] = []

    def listen(self) -> None:
        gc.callbacks, self._pythons[:] = self._games, [self._before_games]
        self._references = sys.getrefcount(self._games)
        gate.patcher.on_undo(self._leave)

    def _before_games(self, phase: str, details: Any) -> None:
        collections.note(phase, details)
        if self._weak.watched:
            self._weak.on_collection(phase)
        if phase == "start" and gate.tape and (lane := gate.lanes.get(get_ident())):
            self._was_aside.append((lane, lane.is_aside, lane.takes_spares))
            lane.is_aside = lane.takes_spares = True
        if self._games:
            self._pythons[1:] = [*self._games, self._after_games]
        else:
            self._after_games(phase, details)

    def _after_games(self, phase: str, details: Any) -> None:
        del self._pythons[1:]
        while phase == "stop" and self._was_aside:
            lane, was_aside, took_spares = self._was_aside.pop()
            lane.is_aside, lane.takes_spares = was_aside, took_spares

    def _leave(self) -> None:
        """Ours would swallow what a signal's handler raises in it. But the game may hold its list."""
        if sys.getrefcount(self._games) == self._references and gc.callbacks is self._games:
            gc.callbacks, self._pythons[:] = self._pythons, self._games
