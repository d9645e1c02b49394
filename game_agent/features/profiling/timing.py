"""Times each tick, and tells the host a few times a second."""

from time import time

from ....protocol.messages.ticks import REPORT_SECONDS, TICKS_KEPT, FlushTicks, TickReport
from ...control.dispatch import Dispatcher
from ...runtime.bounded_queue import BoundedQueue
from ...runtime.faults import guarded
from ...runtime.hooks import Hook, Hooks
from ...runtime.outbox import Outbox, Policy
from ...runtime.patcher import Patcher
from ...world.clocks import GameClock
from ...world.collections import collections
from ...world.gate import gate
from ...world.ticks import ticks

_LEAST_COLLECTION_SECONDS = 0.001
_Stamp = tuple[int, float, float, float]  # the count of ticks, the date, the running time and the time waited
_Timed = tuple[_Stamp, _Stamp, float]  # a tick's start and end, and its seconds of collection


def _report(timed: list[_Timed]) -> TickReport:
    """The sums wait for this, on the link's thread, where many are quicker than one in each tick."""
    report = TickReport([], [], [])
    for began, ended, collected in timed:
        tick, seconds = ended[0] - 1, ended[2] - began[2]
        report.times.append((tick, began[1], seconds, _work(began, ended)))
        if collected and (collected := min(collected, seconds)) >= _LEAST_COLLECTION_SECONDS:
            report.collections.append((tick, collected))
    return report


def _work(began: _Stamp, ended: _Stamp) -> float:
    return max(ended[2] - began[2] - ended[3] + began[3], 0.0)


class TickTimer:
    def __init__(self, hooks: Hooks, dispatcher: Dispatcher, outbox: Outbox, clock: GameClock) -> None:
        self.timed: Hook[[float, float]] = Hook()  # with a tick's seconds of work, and of collection
        self._clock = clock
        self._times: BoundedQueue[_Timed] = outbox.queue(
            Policy(
                _report,
                TICKS_KEPT,
                TICKS_KEPT,
                is_live=True,
                seconds_between=REPORT_SECONDS,
            )
        )
        self._began: _Stamp | None = None  # of this tick. The first is mostly loading.
        self._collected = 0.0  # in this tick, before its last stop
        hooks.stop_begins.add(self._set_collections_aside)
        hooks.stop_ends.add(collections.marks.clear)
        dispatcher.handle(FlushTicks, lambda _: outbox.flush(live_only=True))
        hooks.host_joined.add(self._on_host)
        Patcher(until=hooks.detached).listen(ticks.ended, guarded(self._on_tick))

    def _on_host(self, _: bool) -> None:
        if gate.is_catching_up:  # a retry's last old tick has waited for the host, and would be the slowest
            self._began = None

    def work_so_far(self) -> float:
        began = self._began
        return self._clock.worked() - began[2] + began[3] if began else 0.0

    def collected_so_far(self) -> float:
        return self._collected + collections.seconds()

    def _set_collections_aside(self) -> None:
        self._collected = self.collected_so_far()
        collections.marks.clear()

    def _on_tick(self) -> None:
        if collections.marks:
            self._set_collections_aside()
        began, collected, self._collected = self._began, self._collected, 0.0
        self._began = now = ticks.count, time(), self._clock.running(), self._clock.waited
        if began:
            self._times.add((began, now, collected))
            if self.timed.listeners:
                self.timed(_work(began, now), collected)
