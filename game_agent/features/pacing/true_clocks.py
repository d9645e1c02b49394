"""Tells of a game that measures an interval by a clock which no stop holds."""

import re
from contextlib import suppress
from weakref import WeakSet

from ....breakpoints.syntax import BAD_SOURCE
from ...runtime.hooks import Hooks
from ...runtime.limits import explain
from ...runtime.project import Provenance
from ...tracing.code_index import CodeIndex
from ...tracing.script import Script
from ...world.clocks import GameClock
from ...world.gate import gate
from ...world.intervals import places_that_measure

_CLOCKS = (
    *("datetime.datetime.utcnow", "datetime.datetime.today", "os.times"),
    *("time.clock_gettime", "time.clock_gettime_ns", "time.localtime", "time.gmtime"),
    *("time.process_time", "time.process_time_ns", "time.thread_time", "time.thread_time_ns"),
)
# Most games name none, and are spared the search.
_MENTION = re.compile(r"\b(utcnow|today|clock_gettime|process_time|thread_time|(local|gm)time\(\)|times\(\))")


class TrueClocks:
    def __init__(self, hooks: Hooks, index: CodeIndex, clock: GameClock) -> None:
        self._index, self._clock = index, clock
        self._count = 0
        self._read: WeakSet[Script] = WeakSet()
        self._is_mentioned = False
        self._told: set[str] = set()
        hooks.stop_begins.add(self._on_stop)

    def _on_stop(self) -> None:
        if (
            gate.is_replay
            or not self._clock.is_frozen
            or (count := self._index.count_scripts()) == self._count
        ):
            return
        self._count = count
        scripts = [
            it for it in self._index.scripts() if it.provenance is Provenance.GAME and not it.successor
        ]
        new = [it for it in scripts if it not in self._read and it.path[0] != "<"]
        self._read.update(new)
        self._is_mentioned = self._is_mentioned or any(_MENTION.search(it.text or "") for it in new)
        if new and self._is_mentioned:
            with suppress(*BAD_SOURCE):
                self._tell_of([it for it in scripts if it in self._read])

    def _tell_of(self, scripts: list[Script]) -> None:
        for path, (script, line) in places_that_measure(scripts, _CLOCKS).items():
            if path not in self._told:
                self._told.add(path)
                explain(
                    f"{script.name}:{line} measures an interval by {path.rpartition('.')[2]}(), "
                    "which runs on through stops; time.perf_counter() stands still"
                )
