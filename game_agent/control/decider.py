"""Hears the tracer and the triggers, and decides whether the game stops."""

from collections.abc import Callable
from contextlib import suppress
from threading import get_ident
from types import CodeType, FrameType
from weakref import ref

from ...protocol.messages.control import StopReason
from ..breakpoints.hits import Hit, Site
from ..breakpoints.table import BreakpointTable
from ..inspection.previews import Previewer
from ..runtime import faults
from ..runtime.project import Provenance
from ..runtime.threads import in_agent
from ..tracing.arrays import is_array
from ..tracing.code_index import CodeIndex
from ..tracing.entries import TRIGGER_LINES, current_operation, is_in_trigger
from ..tracing.tracer import Exit, Reach
from .control import Control
from .stepping import Goal, Step
from .stop import Stop

_MOST_RETURNS = 12


class StopDecider:
    def __init__(self, index: CodeIndex, table: BreakpointTable, control: Control) -> None:
        self._index, self._table, self._control = index, table, control
        self._due, self._entered = control.due, control.entered

    def reaches(self, code: CodeType, reach: Reach) -> bool:
        if not reach:
            return False
        try:
            provenance = self._index.info(code).script.provenance
        except RecursionError:
            return True
        return provenance is Provenance.GAME or (
            provenance is Provenance.LIBRARY and reach is Reach.LIBRARIES
        )

    def on_line(self, frame: FrameType, offset: int) -> None:
        self._in_agent(self._at_line, frame, offset)

    def on_exit(self, frame: FrameType, how: Exit, value: object) -> None:
        self._in_agent(self._at_exit, frame, how, value)

    def on_raise(self, frame: FrameType, error: BaseException) -> None:
        if get_ident() not in in_agent:
            faults.guarded(self._control.raised)(frame, error)

    def on_trigger(self, site: Site, frame: FrameType, error: BaseException | None, is_due: bool) -> None:
        self._in_agent(self._at_trigger, site, frame, error, is_due)

    def _in_agent(self, handler: Callable[..., None], *arguments: object) -> None:
        ident = get_ident()
        if ident in in_agent:
            return
        try:
            in_agent.add(ident)
            handler(*arguments)
        except Exception as error:
            with suppress(RecursionError):
                faults.give_up(error)
        finally:
            in_agent.discard(ident)

    def _at_line(self, frame: FrameType, offset: int) -> None:
        control, info = self._control, self._index.info(frame.f_code)
        was_parked = has_jumped = False
        is_awaited = control.halting.stop or control.observers or control.game_tasks.tasks or info.reported
        if is_awaited and info.script.provenance is Provenance.GAME and (frame.f_lineno or 0) < TRIGGER_LINES:
            was_parked, instruction = control.halting.park(), frame.f_lasti
            if offset in info.reported:
                control.line_reported(frame, info.entries[offset])
            for observer in control.observers:
                observer.on_line(frame)
            has_jumped = frame.f_lasti != instruction  # as the user once did
            if has_jumped:  # Python reports no new line
                offset = info.entry_of(info.statement_at(self._index.line_of(frame)))
            if offset in info.entries:
                control.statement_begins(frame, info.entries[offset])
            if control.game_tasks.takes_any_line:
                control.run_game_tasks()
        hits = self._due.pop(frame, None) if frame in self._due and offset in info.entries else None
        sites = info.sites.get(offset)
        if has_jumped:  # past any trigger
            hits, sites = None, self._table.sites_at(info.script, info.entries[offset])
        if sites and not is_in_trigger(frame):
            hits = (hits or []) + [hit for site in sites if (hit := self._judge(site, frame))]
        step = control.step
        if step and step.is_loose and step.thread == get_ident():
            step.meet_loose_thread(frame)
            control.refocus()
        if step and step.stands_at_a_line and was_parked and step.thread == get_ident():
            step.stands_at_a_line, step = False, None
        if step and not step.ends_at_line(self._index, frame, offset, get_ident()):
            step = None
        if hits or step:
            stack = control.stack_at(frame)
            stack[0] = frame, info.entries.get(offset, stack[0][1])
            stop = Stop(
                StopReason.STEP, get_ident(), stack, at_line=True, is_at_statement=offset in info.entries
            )
            self._halt_at_line(stop, hits or [], step)
        if control.observers:
            control.event_passed()

    def _judge(self, site: Site, frame: FrameType) -> Hit | None:
        if not site.live:
            return None
        if site.target.once_a_call:
            if site in (seen := self._entered.setdefault(frame, set())):
                return None
            seen.add(site)
            self._control.refocus()
        with self._table.uncounted(but=site.probe):
            return self._unless_logged(site.probe.judge(frame), site, frame)

    def _unless_logged(self, hit: Hit | None, site: Site, frame: FrameType) -> Hit | None:
        if site.probe.is_endless:
            self._table.switch_off(site.probe)
        if hit and site.probe.message and not hit.problem:
            self._control.logged(site.probe.render(frame), site.script.path, site.target.line)
            return None
        return hit

    def _at_trigger(self, site: Site, frame: FrameType, error: BaseException | None, is_due: bool) -> None:
        if is_in_trigger(frame.f_back):
            return
        probe = site.probe
        with self._table.uncounted(but=probe):
            hit = probe.hit() if is_due else probe.failed(error) if error else probe.judge(frame)
            hit = self._unless_logged(hit, site, frame)
        if hit and self._table.is_set(probe):
            self._due.setdefault(frame, []).append(hit)
            self._control.refocus()

    def _at_exit(self, frame: FrameType, how: Exit, value: object) -> None:
        control = self._control
        if control.observers and self._index.is_game_code(frame.f_code):
            for observer in control.observers:
                observer.on_exit(frame)
            control.call_ends(frame, how)
        step = control.step
        is_stepped = step is not None and frame is step.frame
        is_followed = is_stepped or frame in self._entered or frame in self._due
        if how is not Exit.YIELD:
            self._entered.pop(frame, None)
            self._due.pop(frame, None)
        if step and how is Exit.RETURN:
            if is_stepped or (step.goal is not Goal.OUT and step.frame and frame.f_back is step.frame):
                self._note_return(step, frame, value)
        if step and is_stepped and step.ends_at_exit(self._index, frame, how, get_ident()):
            stop = Stop(step.reason, get_ident(), control.stack_at(frame.f_back), returned=step.returned)
            control.halt(stop, lambda: step is control.step)
        if control.observers:
            control.event_passed()
        if is_followed:
            control.refocus()

    def _note_return(self, step: Step, frame: FrameType, value: object) -> None:
        """Keeping the value would put off its `__del__`, so keep its text, and the value only weakly."""
        code = frame.f_code
        is_news = value is not None or (frame is step.frame and step.goal is Goal.OUT)
        if is_news and len(step.returned) < _MOST_RETURNS and not code.co_name.startswith("<"):
            if not self._index.is_hidden(code) and not is_in_trigger(frame) and not _is_implied(step, frame):
                weak = None
                with suppress(TypeError):
                    weak = None if is_array(value) else ref(value)
                with self._table.uncounted():
                    step.returned.append((code.co_qualname, Previewer().text(value)[0], weak))

    def _halt_at_line(self, stop: Stop, hits: list[Hit], step: Step | None) -> None:
        control, table = self._control, self._table

        def is_wanted() -> bool:
            due = [hit for hit in hits if table.is_set(hit.probe)]
            real = [hit for hit in due if not hit.probe.is_temporary]
            ended = step if step is control.step else None
            stop.reason = StopReason.BREAKPOINT if real else ended.reason if ended else StopReason.STEP
            stop.breakpoints = [str(hit.probe.breakpoint) for hit in real]
            problems = "; ".join(hit.problem for hit in real if hit.problem)
            stop.message = problems or (ended.message if ended else "")
            stop.returned = ended.returned if ended else []
            return bool(due or ended)

        table.report(hit.probe for hit in hits)
        control.halt(stop, is_wanted)


def _is_implied(step: Step, frame: FrameType) -> bool:
    """A property's getter or a `__len__`, which the line did not call in so many words."""
    if frame is step.frame or not frame.f_back:
        return False
    return current_operation(frame.f_back).startswith(("LOAD_", "TO_BOOL", "POP_JUMP", "GET_", "BEFORE_"))
