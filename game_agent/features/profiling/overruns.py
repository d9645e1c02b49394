"""`break slow`: a thread that wakes when a tick has used its time, and stops it where it is."""

import gc
from threading import Event

from ....protocol.messages.control import StopReason
from ....protocol.messages.ticks import TickSettings
from ...control.control import Control
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.threads import in_agent, spawn
from ...world.clocks import GameClock
from ...world.collections import collections
from ...world.gate import gate
from ...world.ticks import ticks
from .timing import TickTimer

_LEAST_NAP_SECONDS = 0.001
_LINE_WAIT_SECONDS = 0.002  # after which the tick is in one long call, and is shown there


def _hear_collector() -> None:
    """A recording hears it anyway, and unseen."""
    if not gate.tape and collections.note not in gc.callbacks:
        gc.callbacks.append(collections.note)


class Overruns:
    def __init__(self, hooks: Hooks, control: Control, clock: GameClock, timer: TickTimer) -> None:
        self.budget = 0.0
        self._control, self._clock, self._timer = control, clock, timer
        self._excused = -1  # a tick that has stopped once, or that the debugger itself has slowed
        self._is_over = Event()
        hooks.stop_ends.add(self._excuse)
        self._hear_ticks = timer.timed.add_asleep(self._on_tick)

    def use(self, settings: TickSettings) -> None:
        if settings.budget != self.budget:
            self._excuse()
            self.budget = settings.budget
            self._is_over.set()
            self._is_over = is_over = Event()
            gc.callbacks[:] = [each for each in gc.callbacks if each is not collections.note]
            if self.budget > 0:
                _hear_collector()
                self._hear_ticks()
                spawn(guarded(lambda: self._watch(settings.budget, is_over)))

    def _on_tick(self, work: float, collected: float) -> None:
        """Our thread misses an overrun that is very small, or that happens in a call which keeps the GIL."""
        tick = ticks.count - 1
        if self.budget > 0:
            _hear_collector()  # the recording may have ended
        if work > self.budget > 0 and self._excused < tick and not self._control.is_stepping:
            took = f"tick {tick} took {work * 1000:.1f} ms, over {self.budget * 1000:g} ms"
            message = f"{took}; it ended before it could be stopped{self._blame(collected)}"
            self._control.stop_soon(StopReason.BREAKPOINT, message, ticks.thread)

    def _blame(self, collected: float) -> str:
        if collected < self.budget / 2:
            return ""
        return f". Garbage collection took {collected * 1000:.1f} ms of that, so this line is not the cause"

    def _excuse(self) -> None:
        self._excused = ticks.count

    def _watch(self, budget: float, is_over: Event) -> None:
        nap = 0.0
        while not is_over.wait(max(nap, _LEAST_NAP_SECONDS)):
            tick, nap = ticks.count, budget - self._timer.work_so_far()
            if nap > 0:
                continue
            nap = budget / 2
            if self._excused < tick and not self._clock.is_waiting and not self._control.stop:
                self._excused = tick
                if tick == ticks.count and ticks.thread not in in_agent and not self._control.is_stepping:
                    message = f"tick {tick} has run over {budget * 1000:g} ms"
                    message += self._blame(self._timer.collected_so_far())
                    self._control.stop_within(
                        _LINE_WAIT_SECONDS, StopReason.BREAKPOINT, message, ticks.thread
                    )
