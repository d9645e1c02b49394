"""Tells why `tick` does not come back, where the game has hung or marks no ticks."""

import os
from collections.abc import Callable
from contextlib import suppress

from ...runtime.hooks import Hooks
from ...runtime.outbox import Outbox
from ...runtime.standstill import Standstill
from ...world.gate import gate
from ...world.ticks import ticks

_PATIENCE_VARIABLE = "HITSTOP_TICK_PATIENCE"


class StallNotice:
    def __init__(self, hooks: Hooks, outbox: Outbox, awaits_tick: Callable[[], bool]) -> None:
        self._outbox, self._awaits_tick = outbox, awaits_tick
        self._standstill = Standstill()
        self._seconds = 5.0
        with suppress(KeyError, ValueError):
            self._seconds = float(os.environ[_PATIENCE_VARIABLE])
        hooks.poll.add(self._poll)

    def _poll(self, elapsed: float) -> None:
        before = self._standstill.seconds
        self._standstill.see(ticks.count if self._awaits_tick() and not gate.is_replay else None, elapsed)
        if before <= self._seconds < self._standstill.seconds:
            advice = "" if ticks.count else ", and a loop that no known engine drives marks them with tick()"
            self._outbox.notify(
                f"no tick has ended for {self._seconds:g} s, so `tick` still waits; "
                f"Ctrl-C or `pause` shows where the game is{advice}"
            )
