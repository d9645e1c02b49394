"""A replay that a spawner has started: it runs to its tick with no host, and only then joins one."""

from collections.abc import Callable

from ....runtime.faults import guarded
from ....runtime.hooks import Hook
from ....world.clocks import true_time
from ....world.gate import gate
from ....world.ticks import ticks
from ..replayed_run import ReplayedRun


class LateJoin:
    """With no breakpoint or watch in it on the way, it runs at full speed, and as every other replay does."""

    def __init__(self, run: ReplayedRun, tick: int) -> None:
        self.arrived: Hook[[float]] = Hook()  # with the seconds that it has taken
        self._tick, self._set_out = tick, true_time()
        self._join: Callable[[], object] | None = None
        run.over.add(lambda _: self._join_now())  # it has fallen short, which the host is to hear

    def begin(self, join: Callable[[], object]) -> None:
        """Before the game's first line. `join` returns when the host has ended the hold."""
        self._join = join
        gate.patcher.listen(ticks.ended, guarded(self._on_tick))
        self._on_tick()

    def _on_tick(self) -> None:
        if ticks.count == self._tick:
            self._join_now()

    def _join_now(self) -> None:
        join, self._join = self._join, None
        if join:
            self.arrived(true_time() - self._set_out)
            join()
