"""Makes a stop harm nothing: time stands still, signals wait, sound pauses, and the window stays alive."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import get_ident

from ....protocol.messages.ticks import TickSettings
from ...control.control import Control
from ...control.evaluations import Evaluations
from ...engines.base import Engine
from ...engines.registry import Engines
from ...runtime import forks
from ...runtime.faults import guarded, safely
from ...runtime.hooks import Hooks
from ...runtime.patcher import Patcher
from ...runtime.threads import InAgent, in_agent, spawn
from ...world.signals import HeldSignals, send_again


class Freezer:
    def __init__(self, hooks: Hooks, control: Control, evaluations: Evaluations, engines: Engines) -> None:
        self._real_time = False
        self._control, self._engines, self._services = control, engines, engines.services
        self._resume_sound: list[Callable[[], object] | None] = []
        self._held: list[Engine] = []
        self._holding_thread: int | None = None
        self._serving_thread: int | None = None
        self._signals = HeldSignals()
        hooks.stop_begins.add(self._begin)
        hooks.stop_ends.add(self._end)
        hooks.thread_halts.add(lambda: safely(self._signals.hold))
        hooks.thread_halts.add(self._hold_window)
        hooks.thread_idles.add(self._idle)
        hooks.thread_resumes.add(self._release_window)
        hooks.thread_resumes.add(self._release_signals)
        evaluations.blocked.add(self._lend_time)
        hooks.host_joined.add(lambda _: self._note_host(True))
        hooks.host_left.add(lambda: self._note_host(False))
        hooks.detached.add(lambda: self._note_host(False))
        patcher = Patcher(until=hooks.detached)
        patcher.listen(engines.services.between_ticks, guarded(self._wait_out_stop))
        patcher.listen(engines.services.waits.held_up, guarded(self._serve_window))
        patcher.listen(forks.repair, self._signals.release)

    def use(self, settings: TickSettings) -> None:
        self._real_time = settings.real_time
        if self._real_time:
            self._services.clock.catch_up()

    def hold_time(self) -> None:
        self._services.clock.hold(not self._real_time)

    def release_time(self) -> None:
        self._services.clock.release()

    @contextmanager
    def holding_time(self) -> Iterator[None]:
        self.hold_time()
        try:
            yield
        finally:
            self.release_time()

    def _note_host(self, is_there: bool) -> None:
        self._services.has_host = is_there

    def _begin(self) -> None:
        self.hold_time()
        self._serving_thread = get_ident()
        self._resume_sound = self._engines.tell(lambda engine: engine.silence)

    def _end(self) -> None:
        serving_thread, self._serving_thread = self._serving_thread, None
        while self._resume_sound:
            if resume := self._resume_sound.pop():
                safely(resume)
        self._services.clock.release(serving_thread)  # which may be stuck, and not this one

    def _lend_time(self, is_blocked: bool) -> None:
        """An expression that stays blocked may be waiting for a thread that is itself waiting for time."""
        self._services.clock.lend_to_all(is_blocked and self._serving_thread is not None)

    def _release_signals(self) -> None:
        """A handler may raise or reach a breakpoint, so it must not run while the stop is being wound up."""
        stop = self._control.stop

        def send() -> None:
            if stop:
                stop.over.wait()
            send_again(numbers)

        if numbers := self._signals.release():
            spawn(guarded(send))

    def _hold_window(self) -> None:
        if get_ident() == self._services.window_thread:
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

    def _serve_window(self) -> None:
        if get_ident() == self._services.window_thread and self._engines.installed:
            self._wait_out_stop()

    def _wait_out_stop(self) -> None:
        """Another thread has stopped, and with time frozen this one may never reach a line of the game's."""
        if self._control.stop and get_ident() not in in_agent:
            with InAgent():
                self._control.halting.park()
