"""Makes a stop harm nothing: time stands still, sound pauses, and the window stays alive."""

from collections.abc import Callable
from threading import RLock, get_ident
from typing import TYPE_CHECKING

from ...protocol.messages.ticks import TickSettings
from ..threads import Inside, inside
from .seam import Engine
from .stage import Stage

if TYPE_CHECKING:
    from ..agent import Agent


class Harmless:
    def __init__(self, agent: "Agent", stage: Stage) -> None:
        self.real_time = False
        self._agent, self._stage = agent, stage
        self._lock = RLock()
        self._resume_sound: list[Callable[[], object] | None] = []
        self._held: list[Engine] = []
        self._holding_thread: int | None = None
        hooks, wait_out = agent.hooks, agent.guarded(self._wait_out_stop)
        hooks.stop_begins.add(lambda _: self._begin())
        hooks.stop_ends.add(lambda _: self._end())
        hooks.thread_halts.add(self._hold_window)
        hooks.thread_idles.add(self._idle)
        hooks.thread_resumes.add(self._release_window)
        hooks.forked.add(lambda: setattr(self, "_lock", RLock()))
        stage.between_ticks.add(wait_out)
        hooks.detached.add(lambda: stage.between_ticks.remove(wait_out))

    def use(self, settings: TickSettings) -> None:
        self.real_time = settings.real_time
        if self.real_time:
            self._stage.clock.catch_up()

    def hold_time(self) -> None:
        with self._lock:
            if self._stage.clock.hold(not self.real_time):
                self._stage.tell(lambda engine: engine.freeze)

    def release_time(self) -> None:
        with self._lock:
            if self._stage.clock.release():
                self._stage.tell(lambda engine: engine.thaw)

    def _begin(self) -> None:
        self.hold_time()
        self._resume_sound = self._stage.tell(lambda engine: engine.silence)

    def _end(self) -> None:
        while self._resume_sound:
            if resume := self._resume_sound.pop():
                self._stage.safely(resume)
        self.release_time()

    def _hold_window(self) -> None:
        if get_ident() == self._stage.thread:
            self.hold_time()  # for this thread may go on a moment after the one that stopped
            self._holding_thread, self._held = get_ident(), list(self._stage.engines)
            for engine in self._held:
                self._stage.safely(engine.hold)

    def _idle(self) -> None:
        for engine in self._held if get_ident() == self._holding_thread else ():
            self._stage.safely(engine.idle)

    def _release_window(self) -> None:
        if get_ident() == self._holding_thread:
            self._holding_thread = None
            for engine in self._held:
                self._stage.safely(engine.release)
            self.release_time()

    def _wait_out_stop(self) -> None:
        """Another thread has stopped, and with time frozen this one may never reach a line of the game's."""
        if self._agent.control.stop and get_ident() not in inside:
            with Inside():
                self._agent.control.halting.park()
