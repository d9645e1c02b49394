"""Makes a stop harm nothing: time stands still, sound pauses, and the window stays alive."""

from collections.abc import Callable
from threading import get_ident

from ....protocol.messages.ticks import TickSettings
from ...control.control import Control
from ...engines.base import Engine
from ...engines.registry import Engines
from ...runtime import forks
from ...runtime.faults import guarded, safely
from ...runtime.hooks import Hooks
from ...runtime.patcher import Patcher
from ...runtime.threads import InAgent, in_agent


class Freezer:
    def __init__(self, hooks: Hooks, control: Control, engines: Engines) -> None:
        self._real_time = False
        self._control, self._engines, self._services = control, engines, engines.services
        self._lock = forks.new_lock()
        self._resume_sound: list[Callable[[], object] | None] = []
        self._held: list[Engine] = []
        self._holding_thread: int | None = None
        hooks.stop_begins.add(self._begin)
        hooks.stop_ends.add(self._end)
        hooks.thread_halts.add(self._hold_window)
        hooks.thread_idles.add(self._idle)
        hooks.thread_resumes.add(self._release_window)
        Patcher(until=hooks.detached).listen(engines.services.between_ticks, guarded(self._wait_out_stop))

    def use(self, settings: TickSettings) -> None:
        self._real_time = settings.real_time
        if self._real_time:
            self._services.clock.catch_up()

    def hold_time(self) -> None:
        with self._lock:
            if self._services.clock.hold(not self._real_time):
                self._engines.tell(lambda engine: engine.freeze)

    def release_time(self) -> None:
        with self._lock:
            if self._services.clock.release():
                self._engines.tell(lambda engine: engine.thaw)

    def _begin(self) -> None:
        self.hold_time()
        self._resume_sound = self._engines.tell(lambda engine: engine.silence)

    def _end(self) -> None:
        while self._resume_sound:
            if resume := self._resume_sound.pop():
                safely(resume)
        self.release_time()

    def _hold_window(self) -> None:
        if get_ident() == self._services.thread:
            self.hold_time()  # a hold of its own, since this thread may go on later than the one that stopped
            self._holding_thread, self._held = get_ident(), list(self._engines.installed)
            for engine in self._held:
                safely(engine.hold)

    def _idle(self) -> None:
        if get_ident() == self._holding_thread:
            for engine in self._held:
                safely(engine.idle)

    def _release_window(self) -> None:
        if get_ident() == self._holding_thread:
            self._holding_thread = None
            for engine in self._held:
                safely(engine.release)
            self.release_time()

    def _wait_out_stop(self) -> None:
        """Another thread has stopped, and with time frozen this one may never reach a line of the game's."""
        if self._control.stop and get_ident() not in in_agent:
            with InAgent():
                self._control.halting.park()
