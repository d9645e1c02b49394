"""Stopping the game and setting it going, for commands and features alike."""

import threading
from collections.abc import Callable
from threading import get_ident
from time import sleep
from types import FrameType
from typing import Protocol

from ...protocol.messages.control import StopReason
from ..breakpoints.hits import Hit, Site
from ..breakpoints.table import BreakpointTable
from ..runtime import forks
from ..runtime.faults import guarded
from ..runtime.hooks import Hook, Hooks
from ..runtime.outbox import Outbox
from ..runtime.patcher import Patcher
from ..runtime.standstill import fair_lap
from ..runtime.threads import InAgent, game_frames, in_agent, running_frames, spawn
from ..tracing.code_index import CodeIndex, CodeInfo
from ..tracing.tracer import Exit, Focus, IsIdle, Reach, Tracer
from ..world.gate import gate
from ..world.ticks import ticks
from .game_tasks import GameTasks
from .halting import Halting
from .stepping import Goal, Step
from .stop import Stack, Stop, stack_at

_PAUSE_WAIT_SECONDS = 0.3  # for a line of the game's own; after that it is stuck in a call, and we show where
_ARRIVAL_WAIT_SECONDS = 5.0  # a replay waits for nothing outside, so it is most likely just short of CPU


class Observer(Protocol):
    """Hears every line and exit of the game's own code, which is slow."""

    def on_line(self, frame: FrameType) -> None: ...
    def on_exit(self, frame: FrameType) -> None: ...


class Control:
    def __init__(
        self, hooks: Hooks, outbox: Outbox, index: CodeIndex, tracer: Tracer, table: BreakpointTable
    ) -> None:
        self.raised: Hook[[FrameType, BaseException]] = Hook()  # in each frame that an exception passes
        self.logged: Hook[[str, str, int]] = Hook()  # a log breakpoint's message, file and line
        # These two are called while there is an observer. The first gets the statement's first line.
        self.statement_begins: Hook[[FrameType, int]] = Hook()
        self.call_ends: Hook[[FrameType, Exit]] = Hook()
        self.event_passed: Hook[[]] = Hook()  # after either, and after any stop there
        self.line_reported: Hook[[FrameType, int]] = Hook()  # see `report_lines`; before the three above
        self.going_on: Hook[[]] = Hook()  # as a stop or the hold ends, once `step` is set
        self.observers: tuple[Observer, ...] = ()
        self.halting = Halting(hooks, outbox, index, table, self.refocus)
        self.step: Step | None = None
        self.passes_over: Callable[[Stop], bool] | None = None  # set while a replay goes to a tick
        self.game_tasks = GameTasks()
        # Frames that the tracer has to follow for breakpoints.
        self.due: dict[FrameType, list[Hit]] = {}  # from triggers, until the frame's next statement
        self.entered: dict[FrameType, set[Site]] = {}  # the once-a-call sites that each call has seen
        self._index, self._tracer, self._table = index, tracer, table
        self._wants_raises = False
        self._idling: tuple[tuple[Observer, ...], IsIdle | None] = (), None
        self._reported: list[CodeInfo] = []
        self._lock = forks.new_lock()
        hooks.poll.add(self._poll)
        patcher = Patcher(until=hooks.detached)
        self._hear_ticks = patcher.listen_later(ticks.ended, self._on_tick)
        patcher.listen(forks.repair, self._forget_parent)

    def _forget_parent(self) -> None:
        self.halting.reset()
        self.game_tasks.take()
        self.release()

    @property
    def stop(self) -> Stop | None:
        return self.halting.stop

    def unwound_frames(self) -> list[FrameType]:
        """Those that a stop shows though an error has ended them. Innermost first."""
        if not (stop := self.stop):
            return []
        running = set(running_frames())
        return [frame for frame, _ in stop.stack if frame not in running]

    @property
    def is_held(self) -> bool:
        return bool((stop := self.stop) and stop.is_hold)

    @property
    def is_stepping(self) -> bool:
        return self.step is not None

    @property
    def may_stop(self) -> bool:
        """Whether this thread can stop now: there is a host, and the game is running its own code."""
        return self.halting.has_host and get_ident() not in in_agent

    @property
    def plain_breakpoints(self) -> frozenset[str]:
        return self._table.plain

    def stack_at(self, frame: FrameType | None) -> Stack:
        return stack_at(self._index, frame)

    # Stopping.

    def stop_now(self, stop: Stop) -> None:
        """Stop this thread, and return when the game goes on. Does nothing unless `may_stop`."""
        if self.may_stop:
            with InAgent():
                self.halt(stop)

    def stop_soon(self, reason: StopReason, message: str = "", thread: int | None = None) -> Step:
        """Stop at the next line of the game's own code, in any thread or in the one given."""
        step, stop = Step(Goal.ANY_LINE, thread, reason=reason, message=message), self.stop
        if self.passes_over and reason is StopReason.BREAKPOINT:
            return step
        if self.halting.has_host and (not stop or stop.is_hold or stop.is_ending):
            self.step = step
            self.refocus()
            if stop:
                stop.end()
        return step

    def stop_within(
        self, seconds: float, reason: StopReason, message: str = "", thread: int | None = None
    ) -> None:
        """As `stop_soon`, but if no line comes in time, the calling thread of the agent's serves the stop."""
        step = self.stop_soon(reason, message, thread)
        sleep(seconds)
        self._serve_from_outside(step)

    def halt(self, stop: Stop, is_wanted: Callable[[], bool] = lambda: True) -> None:
        """For a game thread that is `InAgent`. While it waits its turn, the user may take its reason away."""
        while is_wanted() and not self.halting.is_helping and not self._is_passed_over(stop):
            if self.halting.claim(stop, is_wanted):
                self._serve(stop)
                return
            self.halting.park()
        self.refocus()

    def _is_passed_over(self, stop: Stop) -> bool:
        """A step is the user's pause, or the arrival."""
        is_arrival = self.step or stop.reason is StopReason.TICK
        return bool(self.passes_over and not is_arrival and self.passes_over(stop))

    def hold(self, dial: Callable[[], bool]) -> None:
        """Wait before the game's first line, for as long as a host wants. `dial` says if there is one."""
        hold, has_host = Stop(StopReason.HOLD, get_ident(), []), False
        self.halting.claim(hold)
        with InAgent():
            try:
                has_host = dial()
            finally:
                if not has_host:
                    hold.end()
                guarded(self.halting.serve)(hold, lambda: self._take_step(hold))

    def release(self) -> None:
        """The host is gone: let the game run, with nothing left waiting for it."""
        self.step = None
        self.due.clear()
        self.entered.clear()
        if stop := self.stop:
            stop.end()
        self.refocus()

    def close(self) -> None:
        self.halting.is_closed = True
        self.release()

    def _serve(self, stop: Stop) -> None:
        self.step = None
        self._table.end_run_to()
        with self._lock:
            for task in self.game_tasks.take():
                self.submit(task, False)
        self.halting.serve(stop, lambda: self._take_step(stop))

    def _take_step(self, stop: Stop) -> None:
        if self.halting.has_host:
            self.step = self.step or stop.next_step  # a pause may have come first
        self.going_on()
        self.refocus()

    def _serve_from_outside(self, step: Step) -> None:
        """The game's thread is stuck in a call, so this thread of ours shows it there."""
        thread = step.thread or threading.main_thread().ident or 0
        stack = self.stack_at(game_frames().get(thread))
        stop = Stop(step.reason, thread, stack, step.message, is_from_outside=True)
        if step is self.step and stop.stack and self.halting.claim(stop):
            self._serve(stop)

    # What the tracer is to report.

    def report_raises(self, wanted: bool) -> None:
        self._wants_raises = wanted
        self.refocus()

    def report_lines(self, wanted: list[tuple[CodeInfo, set[int]]]) -> None:
        """Tell of the statements that start at these offsets, and of no others."""
        offsets = dict.fromkeys(self._reported, frozenset[int]()) | {it: frozenset(own) for it, own in wanted}
        self._reported = [info for info, _ in wanted]
        for info, own in offsets.items():
            info.reported = own
        self._tracer.watch([(code, own) for info, own in offsets.items() if (code := info.code())], self)

    @property
    def lines_slow_all_calls(self) -> bool:
        return not self._tracer.watching_is_free

    def observe(self, observer: Observer, wanted: bool, *, is_idle: IsIdle | None = None) -> None:
        """It need not hear of an event of which `is_idle` holds. The tracer calls that, unguarded."""
        with self._lock:
            if is_idle:
                self._idling = (observer,), is_idle
            self.observers = (*(it for it in self.observers if it is not observer), *[observer] * wanted)
        self.refocus()

    def refocus(self) -> None:
        with self._lock, InAgent():
            step = self.step
            if step or self.game_tasks.tasks:
                self._hear_ticks()
            frames = (*self.due, *self.entered, *([step.frame] if step and step.frame else []))
            needs_lines = self.halting.holds_others or self.game_tasks.takes_any_line
            wants_game = needs_lines or self.observers
            reach = max(step.reach if step else Reach.NONE, Reach.GAME if wants_game else Reach.NONE)
            idler, is_idle = self._idling
            if self.observers != idler or step or frames or self._wants_raises or needs_lines:
                is_idle = None
            self._tracer.focus(Focus(frames, reach, self._wants_raises, bool(self.observers), is_idle))

    # Work for the game's threads.

    def submit(self, task: Callable[[], object], may_run_in_game: bool) -> bool:
        """Run `task` in the stop. If there is none: on the game's thread where allowed, else False."""
        with self._lock:  # or a stop that begins now would miss it
            is_for_game = may_run_in_game and (stop := self.stop) and stop.is_ending
            if not is_for_game and self.halting.submit(lambda: self._run_task(task)):
                return True
            if may_run_in_game:
                self.game_tasks.add(task)
                self.refocus()
        return may_run_in_game

    def run_game_tasks(self) -> None:
        with self._lock:
            tasks = self.game_tasks.take()
        self.refocus()
        with InAgent():
            for task in tasks:
                self._run_task(task)

    def _run_task(self, task: Callable[[], object]) -> None:
        with self._table.uncounted():
            guarded(task)()

    def _on_tick(self) -> None:
        if self.game_tasks.tasks and get_ident() not in in_agent:
            guarded(self.run_game_tasks)()
        if (step := self.step) and step.give_up_on_library(self._index):
            guarded(self.refocus)()

    def _poll(self, elapsed: float) -> None:
        if self.game_tasks.tasks:
            self.game_tasks.wait(fair_lap(elapsed))
            self.refocus()
            if self.game_tasks.takes_any_thread:
                spawn(self.run_game_tasks)
        step = self.step
        if step and step.goal is Goal.ANY_LINE and not self.stop:
            before, step.waited = step.waited, step.waited + fair_lap(elapsed)
            is_arrival = gate.is_replay and step.reason is not StopReason.PAUSE
            if before <= (_ARRIVAL_WAIT_SECONDS if is_arrival else _PAUSE_WAIT_SECONDS) < step.waited:
                spawn(guarded(lambda: self._serve_from_outside(step)))
