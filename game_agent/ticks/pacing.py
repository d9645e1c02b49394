"""Running by ticks: a number of them, in slow motion, or by the keys in the game's window."""

import sys
from threading import get_ident
from time import sleep
from typing import TYPE_CHECKING

from ...protocol.errors import LocalError
from ...protocol.messages.ticks import RunTicks, TickSettings
from ..control.stop import Stop
from .clock import true_time
from .counter import ticks
from .harmless import Harmless
from .stage import Stage

if TYPE_CHECKING:
    from ..agent import Agent

_NAP_SECONDS = 0.01
_LONGEST_SLOW_TICK_SECONDS = 3.0


class Pacing:
    def __init__(self, agent: "Agent", stage: Stage, harmless: Harmless) -> None:
        self._control, self._stage, self._harmless = agent.control, stage, harmless
        self._slowdown = 1.0
        self._last_tick: int | None = None  # of those that were asked for
        on_key = agent.guarded(self._on_key)
        stage.key_pressed.add(on_key)
        agent.handle(RunTicks, self._on_request)
        agent.hooks.stop_begins.add(lambda _: self._forget())
        agent.hooks.host_left.add(self._forget)
        agent.hooks.detached.add(lambda: stage.key_pressed.remove(on_key))

    def use(self, settings: TickSettings) -> None:
        self._slowdown = settings.slowdown
        self._stage.keys = tuple(settings.keys) if len(settings.keys) == 2 else ()

    def end_tick(self, seconds: float) -> None:
        if self._last_tick is not None and ticks.count >= self._last_tick:
            if ticks.count == self._last_tick:
                self._control.stop_soon("tick", thread=get_ident())
            else:  # a whole tick has run no line of the game's
                self._control.stop_now(self._control.stack_at(sys._getframe()), "tick")
        elif self._slowdown > 1:
            self._linger(min(seconds * (self._slowdown - 1), _LONGEST_SLOW_TICK_SECONDS))

    def _linger(self, seconds: float) -> None:
        """Game time stands still meanwhile, which slows a game whether it counts frames or seconds."""
        end = true_time() + seconds
        self._harmless.hold_time()
        try:
            while (left := end - true_time()) > 0 and self._slowdown > 1 and not self._control.is_stepping:
                sleep(min(left, _NAP_SECONDS))
        finally:
            self._harmless.release_time()

    @property
    def _stop(self) -> Stop | None:
        return stop if (stop := self._control.stop) and not stop.is_ending else None

    def _on_request(self, request: RunTicks) -> None:
        stop = self._stop
        if request.stop != (stop.number if stop else 0):
            raise LocalError("the game has stopped or run since then")
        self._run(request.count)

    def _run(self, count: int) -> None:
        self._last_tick = ticks.count + count
        if stop := self._stop:
            stop.end()

    def _forget(self) -> None:
        self._last_tick = None

    def _on_key(self, name: str) -> None:
        if name not in self._stage.keys:
            return
        if name in self._stage.keys[1:]:
            self._run(1)
        elif stop := self._stop:
            stop.end()
        else:
            self._control.stop_soon("pause", thread=get_ident())
