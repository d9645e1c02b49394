"""Tells of a game that measures an interval by a clock which no stop holds."""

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
from ...world.intervals import lines_that_measure

_CLOCKS = (
    *("datetime.datetime.utcnow", "datetime.datetime.today"),
    *("time.clock_gettime", "time.clock_gettime_ns"),
)


def tell_of_true_clocks(hooks: Hooks, index: CodeIndex, clock: GameClock) -> None:
    read: WeakSet[Script] = WeakSet()
    known = 0

    def on_stop() -> None:
        nonlocal known
        if gate.is_replay or not clock.is_frozen or (count := index.count_scripts()) == known:
            return
        known = count
        for script in index.scripts():
            if script.provenance is Provenance.GAME and not script.successor and script not in read:
                read.add(script)
                with suppress(*BAD_SOURCE):
                    _tell_of(script)

    hooks.stop_begins.add(on_stop)


def _tell_of(script: Script) -> None:
    for path in _CLOCKS:
        name = path.rpartition(".")[2]
        if name in (script.text or "") and (lines := lines_that_measure(script, [path])):
            explain(
                f"{script.name}:{lines[0]} measures an interval by {name}(), which runs on through stops; "
                "time.perf_counter() stands still"
            )
