"""Timers of ours on the thread of an asyncio loop. Its own would show in the game's run and its recording."""

from collections.abc import Callable
from time import sleep
from typing import Any
from weakref import WeakKeyDictionary, ref

from ...runtime.faults import as_game
from ...runtime.threads import spawn
from ...world.gate import gate

_LOOK_SECONDS = 0.5


class LoopTimers:
    def __init__(self) -> None:
        self._timers: WeakKeyDictionary[Any, list[tuple[float, Callable[[], object]]]] = WeakKeyDictionary()

    def call_later(self, loop: Any, seconds: float, call: Callable[[], object]) -> None:
        if not hasattr(loop, "_run_once"):  # such as uvloop's
            loop.call_later(seconds, call)
            return
        if loop not in self._timers:
            self._look_soon(loop)
        self._timers.setdefault(loop, []).append((gate.unrecorded(loop.time) + seconds, call))

    def _look_soon(self, loop: Any) -> None:
        """Before a turn of the loop, to which the wake-up is input like any other."""
        weak = ref(loop)

        def wake() -> None:
            sleep(_LOOK_SECONDS)
            if (loop := weak()) and not loop.is_closed():
                loop._run_once = lambda: self._look(weak())
                loop._write_to_self()

        spawn(wake)

    def _look(self, loop: Any) -> None:
        del loop._run_once
        timers, now = self._timers.pop(loop), gate.unrecorded(loop.time)
        if later := [timer for timer in timers if timer[0] > now]:
            self._timers[loop] = later
            self._look_soon(loop)
        for due, call in timers:
            if due <= now:
                call()
        as_game(type(loop)._run_once, loop)
