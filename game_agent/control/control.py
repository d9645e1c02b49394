"""Hears the engine and the triggers, and decides whether the game stops."""

import threading
from collections.abc import Callable
from contextlib import suppress
from threading import RLock, get_ident
from types import CodeType, FrameType
from typing import TYPE_CHECKING
from weakref import ref

from ...protocol.messages.control import SendErrorMessage
from ..hooks import Hook
from ..inspection.previews import Previewer
from ..threads import Inside, game_frames, inside, spawn, stack_of
from ..ticks.counter import ticks
from ..tracing.engine import Exit, Focus, Reach
from ..tracing.entries import TRIGGER_LINES, is_in_trigger
from ..tracing.project import Owner
from .halting import Halting
from .hits import Hit, Site
from .stepping import Goal, Step
from .stop import HOLD, Stack, Stop
from .visits import Visits

if TYPE_CHECKING:
    from ..agent import Agent

_PAUSE_WAIT_SECONDS = 0.3  # for a line of the game's own; after that it is stuck in a call, and we show where
_MOST_RETURNS = 12


class Control:
    def __init__(self, agent: "Agent") -> None:
        self.raised: Hook[[FrameType, BaseException]] = Hook()  # in each frame that an exception passes
        self.logged: Hook[[str, str, int]] = Hook()  # a log breakpoint's message, file and line
        self._agent = agent
        self._index = agent.index
        self._wants_raises = False
        self._clashes: set[str] = set()
        self._visit_at_tick = agent.guarded(self._serve_visits)
        self.reset()
        agent.hooks.poll.add(self._poll)
        ticks.ended.add(self._on_tick)
        agent.hooks.detached.add(lambda: ticks.ended.remove(self._on_tick))

    def reset(self) -> None:
        self.halting = Halting(self._agent, self._refocus)
        self._lock = RLock()
        self._step: Step | None = None
        self._due: dict[FrameType, list[Hit]] = {}  # from triggers, until the frame's next statement
        self._entered: set[FrameType] = set()  # calls in which a once-a-call site has been seen
        self._visits = Visits()

    # What features call.

    @property
    def stop(self) -> Stop | None:
        return self.halting.stop

    @property
    def is_held(self) -> bool:
        return bool((stop := self.stop) and stop.reason == HOLD)

    @property
    def may_stop(self) -> bool:
        """Whether this thread can stop now: there is a host, and the game is running its own code."""
        return self._agent.link.has_host and not self._agent.is_detached and get_ident() not in inside

    def stack_at(self, frame: FrameType | None) -> Stack:
        return [(each, self._index.line_of(each)) for each in stack_of(frame)]

    def stop_now(
        self, stack: Stack, reason: str, message: str = "", error: SendErrorMessage | None = None
    ) -> None:
        """Stop this thread, and return when the game goes on. Does nothing unless `may_stop`."""
        if self.may_stop:
            with Inside():
                self._halt(Stop(reason, get_ident(), stack, message, error))

    def stop_soon(self, reason: str, message: str = "", thread: int | None = None) -> None:
        """Stop at the next line of the game's own code, in any thread or in the one given."""
        self.begin(Step(Goal.ANY_LINE, thread, reason=reason, message=message))

    def begin(self, step: Step) -> None:
        stop = self.stop
        if self._agent.link.has_host and (not stop or stop.reason == HOLD or stop.is_ending):
            self._step = step
            self._refocus()
            if stop:
                stop.end()

    def report_raises(self, wanted: bool) -> None:
        self._wants_raises = wanted
        self._refocus()

    def submit(self, task: Callable[[], object], may_run_in_game: bool) -> bool:
        """Run `task` in the stop. If there is none: on the game's thread where allowed, else False."""
        if self.halting.submit(lambda: self._run_task(task)):
            return True
        if may_run_in_game:
            with self._lock:
                self._visits.add(task)
            self._refocus()
        return may_run_in_game

    def hold(self, dial: Callable[[], bool]) -> None:
        hold = Stop(HOLD, get_ident(), [])
        self.halting.claim(hold)
        with Inside():
            try:
                if not dial():
                    hold.end()
            except BaseException:
                hold.end()
                raise
            finally:
                self._agent.guarded(self._serve)(hold)

    def release(self) -> None:
        """The host is gone: let the game run, with nothing left waiting for it."""
        self._step = None
        self._due.clear()
        self._entered.clear()
        if stop := self.stop:
            stop.end()
        self._refocus()

    # What the engine and the triggers call.

    def reaches(self, code: CodeType, reach: Reach) -> bool:
        if not reach:
            return False
        try:
            owner = self._index.info(code).script.owner
        except RecursionError:
            return True
        return owner is Owner.GAME or (owner is Owner.LIBRARY and reach is Reach.LIBRARIES)

    def on_line(self, frame: FrameType, offset: int) -> None:
        self._hear(self._at_line, frame, offset)

    def on_exit(self, frame: FrameType, how: Exit, value: object) -> None:
        self._hear(self._at_exit, frame, how, value)

    def on_raise(self, frame: FrameType, error: BaseException) -> None:
        if get_ident() not in inside:
            self._agent.guarded(self.raised)(frame, error)

    def on_trigger(self, site: Site, frame: FrameType, error: BaseException | None, is_due: bool) -> None:
        self._hear(self._at_trigger, site, frame, error, is_due)

    def on_clash(self, text: str) -> None:
        if text not in self._clashes:
            self._clashes.add(text)
            self._agent.notify(
                f"{text}; from Python 3.12 the monitoring engine works beside it", is_error=True
            )

    def _hear(self, handler: Callable[..., None], *arguments: object) -> None:
        ident = get_ident()
        if ident in inside:
            return
        try:
            inside.add(ident)
            handler(*arguments)
        except Exception as error:
            with suppress(RecursionError):
                self._agent.fault(error)
        finally:
            inside.discard(ident)

    def _at_line(self, frame: FrameType, offset: int) -> None:
        info, was_parked = self._index.info(frame.f_code), False
        if (self.stop or self._visits.tasks) and info.script.owner is Owner.GAME:
            if (frame.f_lineno or 0) < TRIGGER_LINES:
                was_parked = self.halting.park()
            if self._visits.takes_any_line:
                self._serve_visits()
        hits = self._due.pop(frame) if frame in self._due and offset in info.entries else None
        if (sites := info.sites.get(offset)) and not is_in_trigger(frame):
            hits = (hits or []) + [hit for site in sites if (hit := self._judge(site, frame))]
        step = self._step
        if step and step.stands_at_a_line and was_parked and step.thread == get_ident():
            step.stands_at_a_line, step = False, None
        if step and not step.ends_at_line(self._index, frame, offset, get_ident()):
            step = None
        if hits or step:
            stack = self.stack_at(frame)
            stack[0] = frame, info.entries.get(offset, stack[0][1])
            self._halt_at_line(stack, hits or [], step)

    def _judge(self, site: Site, frame: FrameType) -> Hit | None:
        if not site.live:
            return None
        if site.target.once_a_call:
            if frame in self._entered:
                return None
            self._entered.add(frame)
            self._refocus()
        with self._agent.breakpoints.uncounted(but=site.probe):
            return self._unless_logged(site.probe.judge(frame), site, frame)

    def _unless_logged(self, hit: Hit | None, site: Site, frame: FrameType) -> Hit | None:
        if hit and site.probe.message and not hit.problem:
            self.logged(site.probe.render(frame), site.script.path, site.target.line)
            return None
        return hit

    def _at_trigger(self, site: Site, frame: FrameType, error: BaseException | None, is_due: bool) -> None:
        if is_in_trigger(frame.f_back):
            return
        probe = site.probe
        with self._agent.breakpoints.uncounted(but=probe):
            hit = Hit(probe) if is_due else probe.failed(error) if error else probe.judge(frame)
            hit = self._unless_logged(hit, site, frame)
        if hit:
            self._due.setdefault(frame, []).append(hit)
            self._refocus()

    def _at_exit(self, frame: FrameType, how: Exit, value: object) -> None:
        if how is not Exit.YIELD:
            self._entered.discard(frame)
            self._due.pop(frame, None)
        step = self._step
        if step and step.frame in (frame, frame.f_back):
            if (how is Exit.RETURN and step.goal is not Goal.OUT) or (
                how is not Exit.RAISE and frame is step.frame
            ):
                self._note_return(step, frame, how, value)
            if frame is step.frame and step.ends_at_exit(self._index, frame, how, get_ident()):
                self._halt(
                    Stop(step.reason, get_ident(), self.stack_at(frame.f_back), returned=step.returned)
                )
        self._refocus()

    def _note_return(self, step: Step, frame: FrameType, how: Exit, value: object) -> None:
        """Keeping the value would put off its `__del__`, so keep its text, and the value only weakly."""
        code = frame.f_code
        if how is Exit.RETURN and len(step.returned) < _MOST_RETURNS and not code.co_name.startswith("<"):
            is_shown = self._index.info(code).script.owner is not Owner.HIDDEN and not is_in_trigger(frame)
            if is_shown and (value is not None or frame is step.frame):
                weak = None
                with suppress(TypeError):
                    weak = ref(value)
                with self._agent.breakpoints.uncounted():
                    step.returned.append((code.co_qualname, Previewer().text(value)[0], weak))

    def _halt_at_line(self, stack: Stack, hits: list[Hit], step: Step | None) -> None:
        while self.halting.park():  # another thread has stopped first, and the user may have changed things
            step = step if step is self._step else None
        hits = [hit for hit in hits if self._agent.breakpoints.is_set(hit.probe)]
        real = [hit for hit in hits if not hit.probe.is_temporary]
        if not hits and not step:
            self._refocus()
            return
        stop = Stop(
            "breakpoint" if real else step.reason if step else "step", get_ident(), stack, at_line=True
        )
        stop.breakpoints = [str(hit.probe.breakpoint) for hit in real]
        stop.message = "; ".join(hit.problem for hit in real if hit.problem) or (step.message if step else "")
        stop.returned = step.returned if step else []
        self._agent.breakpoints.report(hit.probe for hit in real)
        self._halt(stop)

    def _halt(self, stop: Stop) -> None:
        while not self.halting.claim(stop):
            self.halting.park()
        self._step = None
        self._agent.breakpoints.end_run_to()
        self._serve_visits_in(stop)
        self._serve(stop)

    def _serve(self, stop: Stop) -> None:
        def take_step() -> None:
            if self._agent.link.has_host:
                self._step = self._step or stop.next_step  # a pause may have come first
            self._refocus()

        self.halting.serve(stop, take_step)

    def _refocus(self) -> None:
        with self._lock, Inside():
            step = self._step
            frames = (*self._due, *self._entered, *([step.frame] if step and step.frame else []))
            wants_game = self.halting.holds_others or self._visits.takes_any_line
            reach = max(step.reach if step else Reach.NONE, Reach.GAME if wants_game else Reach.NONE)
            self._agent.engine.focus(Focus(frames, reach, self._wants_raises))

    def _run_task(self, task: Callable[[], object]) -> None:
        with self._agent.breakpoints.uncounted():
            self._agent.guarded(task)()

    def _on_tick(self) -> None:
        if self._visits.tasks and get_ident() not in inside:
            self._visit_at_tick()

    def _serve_visits(self) -> None:
        with self._lock:
            tasks = self._visits.take()
        self._refocus()
        with Inside():
            for task in tasks:
                self._run_task(task)

    def _serve_visits_in(self, stop: Stop) -> None:
        with self._lock:
            for task in self._visits.take():
                self.submit(task, False)

    def _poll(self, elapsed: float) -> None:
        if self._visits.tasks:
            self._visits.wait(elapsed)
            self._refocus()
            if self._visits.takes_any_thread:
                spawn(self._serve_visits)
        step = self._step
        if step and step.goal is Goal.ANY_LINE and not self.stop:
            before, step.waited = step.waited, step.waited + elapsed
            if before <= _PAUSE_WAIT_SECONDS < step.waited:
                spawn(self._agent.guarded(lambda: self._stop_as_bystander(step)))

    def _stop_as_bystander(self, step: Step) -> None:
        frames = game_frames()
        thread = step.thread or threading.main_thread().ident or 0
        stop = Stop(step.reason, thread, self.stack_at(frames.get(thread)), step.message)
        del frames
        if step is self._step and stop.stack and self.halting.claim(stop):
            self._step = None
            self._serve_visits_in(stop)
            self._serve(stop)
