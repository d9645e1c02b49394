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
_Timed = tuple[tuple[int, float, float, float], float]  # as in a report, and the seconds of collection


def _report(timed: list[_Timed]) -> TickReport:
    collected = [(times[0], seconds) for times, seconds in timed if seconds >= _LEAST_COLLECTION_SECONDS]
    return TickReport([times for times, _ in timed], [], collected)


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
        # The date, the running time and the time waited as this tick began. The first is mostly loading.
        self._began: tuple[float, float, float] | None = None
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
        return self._clock.worked() - began[1] + began[2] if began else 0.0

    def collected_so_far(self) -> float:
        return self._collected + collections.seconds()

    def _set_collections_aside(self) -> None:
        self._collected = self.collected_so_far()
        collections.marks.clear()

    def _on_tick(self) -> None:
        if collections.marks:
            self._set_collections_aside()
        collected, self._collected = self._collected, 0.0
        began, now = self._began, (time(), self._clock.running(), self._clock.waited)
        self._began = now
        if began:
            seconds = now[1] - began[1]
            work = max(seconds - now[2] + began[2], 0.0)
            self._times.add(
                ((ticks.count - 1, began[0], seconds, work), collected if collected < seconds else seconds)
            )
            self.timed(work, collected)
