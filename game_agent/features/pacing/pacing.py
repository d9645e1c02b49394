"""Running by ticks: a number of them, in slow motion, or by the keys in the game's window."""

import sys
from threading import get_ident
from time import sleep

from ....protocol.errors import LocalError
from ....protocol.messages.control import StopReason
from ....protocol.messages.ticks import RunTicks, TickSettings
from ...control.control import Control
from ...control.dispatch import Dispatcher
from ...control.stop import Stop
from ...engines.services import EngineServices
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.patcher import Patcher
from ...world.clocks import true_time
from ...world.ticks import ticks
from .freezer import Freezer
from .keys import Keys

_NAP_SECONDS = 0.01
_LONGEST_SLOW_TICK_SECONDS = 3.0
_LONGEST_STEP_SECONDS = 1.0  # after that the user may want to play


class Pacing:
    def __init__(
        self,
        hooks: Hooks,
        dispatcher: Dispatcher,
        control: Control,
        services: EngineServices,
        freezer: Freezer,
        keys: Keys,
    ) -> None:
        self._control, self._services, self._freezer, self._keys = control, services, freezer, keys
        self._stopped_at = 0.0
        self._slowdown = 1.0
        self._last_tick: int | None = None  # of those that were asked for
        self._tick_began: float | None = None
        dispatcher.handle(RunTicks, self._on_request)
        hooks.stop_begins.add(self._on_stop)
        hooks.host_left.add(self._forget)
        patcher = Patcher(until=hooks.detached)
        patcher.replace(services, "is_stepping", self._is_stepping)
        patcher.replace(services, "takes_key", keys.takes)
        patcher.listen(services.key_pressed, guarded(self._on_key))
        self._hear_ticks = patcher.listen_later(ticks.ended, guarded(self._on_tick))

    def use(self, settings: TickSettings) -> None:
        self._slowdown = settings.slowdown
        self._keys.chosen = settings.keys if len(settings.keys) == 2 else []
        if self._slowdown > 1:
            self._hear_ticks()

    @property
    def awaits_tick(self) -> bool:
        return self._last_tick is not None and ticks.count < self._last_tick and not self._control.stop

    def _on_tick(self) -> None:
        began, self._tick_began = self._tick_began, self._services.clock.running()
        if self._last_tick is not None and ticks.count >= self._last_tick:
            if ticks.count == self._last_tick:
                self._control.stop_soon(StopReason.TICK, thread=get_ident())
            else:  # a whole tick has run no line of the game's
                self._control.stop_now(
                    Stop(StopReason.TICK, get_ident(), self._control.stack_at(sys._getframe()))
                )
        elif self._slowdown > 1 and began and not self._control.passes_over:
            self._linger(min((self._tick_began - began) * (self._slowdown - 1), _LONGEST_SLOW_TICK_SECONDS))

    def _linger(self, seconds: float) -> None:
        """Game time stands still meanwhile, which slows a game whether it counts frames or seconds."""
        end = true_time() + seconds
        self._freezer.hold_time()
        try:
            while (left := end - true_time()) > 0 and self._slowdown > 1 and not self._control.is_stepping:
                sleep(min(left, _NAP_SECONDS))
        finally:
            self._freezer.release_time()

    @property
    def _stop(self) -> Stop | None:
        return stop if (stop := self._control.stop) and not stop.is_ending else None

    def _on_request(self, request: RunTicks) -> None:
        stop = self._stop
        if request.stop != (stop.number if stop else 0):
            raise LocalError("the game has stopped or run since then")
        self.run_until(ticks.count + request.count)

    def run_until(self, tick: int) -> None:
        self._last_tick = tick
        self._hear_ticks()
        if stop := self._stop:
            stop.end()

    def _on_stop(self) -> None:
        self._last_tick, self._stopped_at = None, self._services.clock.running()

    def _is_stepping(self) -> bool:
        stop = self._control.stop
        has_goal = self._last_tick is not None or self._control.is_stepping or bool(stop and stop.next_step)
        return has_goal and self._services.clock.running() - self._stopped_at < _LONGEST_STEP_SECONDS

    def _forget(self) -> None:
        self._last_tick = None

    def _on_key(self, name: str) -> None:
        if not self._keys.takes(name):
            return
        if name in self._keys.chosen[1:]:
            self.run_until(ticks.count + 1)
        elif stop := self._stop:
            stop.end()
        else:
            self._control.stop_soon(StopReason.PAUSE, thread=get_ident())
