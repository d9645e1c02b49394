"""`break slow`: a thread that wakes when a tick has used its time, and stops it where it is."""

from threading import Event

from ....protocol.messages.control import StopReason
from ....protocol.messages.ticks import TickSettings
from ...control.control import Control
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.threads import in_agent, spawn
from ...world.clocks import GameClock
from ...world.ticks import ticks
from .timing import TickTimer

_LEAST_NAP_SECONDS = 0.001
_LINE_WAIT_SECONDS = 0.002  # after which the tick is in one long call, and is shown there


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
            if self.budget > 0:
                self._hear_ticks()
                spawn(guarded(lambda: self._watch(settings.budget, is_over)))

    def _on_tick(self, work: float) -> None:
        """Our thread misses an overrun that is very small, or that happens in a call which keeps the GIL."""
        tick = ticks.count - 1
        if work > self.budget > 0 and self._excused < tick and not self._control.is_stepping:
            took = f"tick {tick} took {work * 1000:.1f} ms, over {self.budget * 1000:g} ms"
            self._control.stop_soon(
                StopReason.BREAKPOINT, f"{took}; it ended before it could be stopped", ticks.thread
            )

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
                    self._control.stop_within(
                        _LINE_WAIT_SECONDS, StopReason.BREAKPOINT, message, ticks.thread
                    )
