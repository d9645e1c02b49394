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
from ...world.ticks import ticks


class TickTimer:
    def __init__(self, hooks: Hooks, dispatcher: Dispatcher, outbox: Outbox, clock: GameClock) -> None:
        self.timed: Hook[[float]] = Hook()  # with the seconds of work in the tick that has ended
        self._clock = clock
        self._times: BoundedQueue[tuple[int, float, float, float]] = outbox.queue(
            Policy(
                lambda times: TickReport(times, []),
                TICKS_KEPT,
                TICKS_KEPT,
                is_live=True,
                seconds_between=REPORT_SECONDS,
            )
        )
        # The date, the running time and the time waited as this tick began. The first is mostly loading.
        self._began: tuple[float, float, float] | None = None
        dispatcher.handle(FlushTicks, lambda _: outbox.flush(live_only=True))
        Patcher(until=hooks.detached).listen(ticks.ended, guarded(self._on_tick))

    def work_so_far(self) -> float:
        began = self._began
        return self._clock.worked() - began[1] + began[2] if began else 0.0

    def _on_tick(self) -> None:
        began, now = self._began, (time(), self._clock.running(), self._clock.waited)
        self._began = now
        if began:
            seconds = now[1] - began[1]
            work = max(seconds - now[2] + began[2], 0.0)
            self._times.add((ticks.count - 1, began[0], seconds, work))
            self.timed(work)
