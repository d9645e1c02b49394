"""Stopping the game and setting it going, for commands and features alike."""

import threading
from collections.abc import Callable
from threading import RLock, get_ident
from time import sleep
from types import FrameType
from typing import TYPE_CHECKING, Protocol

from ...protocol.messages.control import SendErrorMessage
from ..hooks import Hook
from ..threads import Inside, game_frames, inside, spawn, stack_of
from ..ticks.counter import ticks
from ..tracing.engine import Focus, Reach
from .halting import Halting
from .hearing import Hearing
from .stepping import Goal, Step
from .stop import HOLD, Stack, Stop
from .visits import Visits

if TYPE_CHECKING:
    from ..agent import Agent

_PAUSE_WAIT_SECONDS = 0.3  # for a line of the game's own; after that it is stuck in a call, and we show where


class Observer(Protocol):
    """Hears every line and exit of the game's own code, which is slow."""

    def on_line(self, frame: FrameType) -> None: ...
    def on_exit(self, frame: FrameType) -> None: ...


class Control:
    def __init__(self, agent: "Agent") -> None:
        self.raised: Hook[[FrameType, BaseException]] = Hook()  # in each frame that an exception passes
        self.logged: Hook[[str, str, int]] = Hook()  # a log breakpoint's message, file and line
        self.observer: Observer | None = None
        self.hearing = Hearing(agent, self)
        self._agent = agent
        self._wants_raises = False
        self.reset()
        agent.hooks.poll.add(self._poll)
        ticks.ended.add(self._on_tick)
        agent.hooks.detached.add(lambda: ticks.ended.remove(self._on_tick))

    def reset(self) -> None:
        self.halting = Halting(self._agent, self.refocus)
        self.step: Step | None = None
        self.visits = Visits()
        self.hearing.forget_frames()
        self._lock = RLock()

    @property
    def stop(self) -> Stop | None:
        return self.halting.stop

    @property
    def is_held(self) -> bool:
        return bool((stop := self.stop) and stop.reason == HOLD)

    @property
    def is_stepping(self) -> bool:
        return self.step is not None

    @property
    def may_stop(self) -> bool:
        """Whether this thread can stop now: there is a host, and the game is running its own code."""
        return self._agent.link.has_host and not self._agent.is_detached and get_ident() not in inside

    def stack_at(self, frame: FrameType | None) -> Stack:
        return [(each, self._agent.index.line_of(each)) for each in stack_of(frame)]

    # Stopping.

    def stop_now(
        self, stack: Stack, reason: str, message: str = "", error: SendErrorMessage | None = None
    ) -> None:
        """Stop this thread, and return when the game goes on. Does nothing unless `may_stop`."""
        if self.may_stop:
            with Inside():
                self.halt(Stop(reason, get_ident(), stack, message, error))

    def stop_soon(self, reason: str, message: str = "", thread: int | None = None) -> Step:
        """Stop at the next line of the game's own code, in any thread or in the one given."""
        step, stop = Step(Goal.ANY_LINE, thread, reason=reason, message=message), self.stop
        if self._agent.link.has_host and (not stop or stop.reason == HOLD or stop.is_ending):
            self.step = step
            self.refocus()
            if stop:
                stop.end()
        return step

    def stop_within(self, seconds: float, reason: str, message: str = "", thread: int | None = None) -> None:
        """As `stop_soon`, but if no line comes in time, the calling thread of the agent's serves the stop."""
        step = self.stop_soon(reason, message, thread)
        sleep(seconds)
        self._stop_as_bystander(step)

    def halt(self, stop: Stop, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """For a game thread that is `Inside`. While it waits its turn, the user may take its reason away."""
        while is_wanted():
            if self.halting.claim(stop, is_wanted):
                self._serve(stop)
                return
            self.halting.park()
        self.refocus()

    def hold(self, dial: Callable[[], bool]) -> None:
        """Wait before the game's first line, for as long as a host wants. `dial` says if there is one."""
        hold, has_host = Stop(HOLD, get_ident(), []), False
        self.halting.claim(hold)
        with Inside():
            try:
                has_host = dial()
            finally:
                if not has_host:
                    hold.end()
                self._agent.guarded(self.halting.serve)(hold, lambda: self._take_step(hold))

    def release(self) -> None:
        """The host is gone: let the game run, with nothing left waiting for it."""
        self.step = None
        self.hearing.forget_frames()
        if stop := self.stop:
            stop.end()
        self.refocus()

    def _serve(self, stop: Stop) -> None:
        self.step = None
        self._agent.breakpoints.end_run_to()
        with self._lock:
            for task in self.visits.take():
                self.submit(task, False)
        self.halting.serve(stop, lambda: self._take_step(stop))

    def _take_step(self, stop: Stop) -> None:
        if self._agent.link.has_host:
            self.step = self.step or stop.next_step  # a pause may have come first
        self.refocus()

    def _stop_as_bystander(self, step: Step) -> None:
        thread = step.thread or threading.main_thread().ident or 0
        stop = Stop(step.reason, thread, self.stack_at(game_frames().get(thread)), step.message)
        if step is self.step and stop.stack and self.halting.claim(stop):
            self._serve(stop)

    # What the engine is to report.

    def report_raises(self, wanted: bool) -> None:
        self._wants_raises = wanted
        self.refocus()

    def observe(self, observer: Observer | None) -> None:
        self.observer = observer
        self.refocus()

    def refocus(self) -> None:
        with self._lock, Inside():
            step = self.step
            frames = (*self.hearing.frames, *([step.frame] if step and step.frame else []))
            wants_game = self.halting.holds_others or self.visits.takes_any_line or self.observer
            reach = max(step.reach if step else Reach.NONE, Reach.GAME if wants_game else Reach.NONE)
            self._agent.engine.focus(Focus(frames, reach, self._wants_raises, bool(self.observer)))

    # Work for the game's threads.

    def submit(self, task: Callable[[], object], may_run_in_game: bool) -> bool:
        """Run `task` in the stop. If there is none: on the game's thread where allowed, else False."""
        if self.halting.submit(lambda: self._run_task(task)):
            return True
        if may_run_in_game:
            with self._lock:
                self.visits.add(task)
            self.refocus()
        return may_run_in_game

    def serve_visits(self) -> None:
        with self._lock:
            tasks = self.visits.take()
        self.refocus()
        with Inside():
            for task in tasks:
                self._run_task(task)

    def _run_task(self, task: Callable[[], object]) -> None:
        with self._agent.breakpoints.uncounted():
            self._agent.guarded(task)()

    def _on_tick(self) -> None:
        if self.visits.tasks and get_ident() not in inside:
            self._agent.guarded(self.serve_visits)()
        if (step := self.step) and step.give_up_on_library(self._agent.index):
            self.refocus()

    def _poll(self, elapsed: float) -> None:
        if self.visits.tasks:
            self.visits.wait(elapsed)
            self.refocus()
            if self.visits.takes_any_thread:
                spawn(self.serve_visits)
        step = self.step
        if step and step.goal is Goal.ANY_LINE and not self.stop:
            before, step.waited = step.waited, step.waited + elapsed
            if before <= _PAUSE_WAIT_SECONDS < step.waited:
                spawn(self._agent.guarded(lambda: self._stop_as_bystander(step)))
