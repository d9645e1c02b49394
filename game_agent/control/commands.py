"""The host's requests to pause, step, jump and go on."""

import os
import sys
import warnings
from functools import partial
from threading import get_ident
from types import FrameType

from ...breakpoints.lines import Target
from ...protocol.errors import LocalError
from ...protocol.messages.control import (
    DebugResume,
    DebugStep,
    DebugStepIn,
    DebugStepOut,
    Go,
    Jump,
    Pause,
    RequestThreads,
    StopReason,
    Until,
)
from ..breakpoints.binding import why_not_in_pieces
from ..breakpoints.table import BreakpointTable
from ..runtime.faults import guarded
from ..runtime.hooks import Hooks
from ..runtime.patcher import Patcher
from ..runtime.project import Project, Provenance
from ..tracing.code_index import CodeIndex
from ..tracing.script import Script, scope_of
from .callstack import list_threads
from .control import Control
from .deeds import Deed, deeds
from .dispatch import Dispatcher, On
from .stepping import Goal, Step
from .stop import ERROR_NAME, Stop


class Commands:
    def __init__(
        self,
        hooks: Hooks,
        dispatcher: Dispatcher,
        project: Project,
        index: CodeIndex,
        table: BreakpointTable,
        control: Control,
    ) -> None:
        self._project, self._index, self._table, self._control = project, index, table, control
        dispatcher.handle(Pause, self._pause)
        dispatcher.handle(RequestThreads, lambda _: list_threads())
        dispatcher.handle(DebugResume, lambda _: self.stop.end(), On.STOP)
        dispatcher.handle(DebugStep, lambda go: self.step(go, Goal.OVER), On.STOP)
        dispatcher.handle(DebugStepIn, lambda go: self.step(go, Goal.IN), On.STOP)
        dispatcher.handle(DebugStepOut, lambda go: self.step(go, Goal.OUT), On.STOP)
        dispatcher.handle(Until, self.until, On.STOP)
        dispatcher.handle(Jump, self.jump, On.STOP)
        deeds.again["jump"] = _jump
        if os.environ.get("PYTHONBREAKPOINT") != "0":
            Patcher(until=hooks.detached).replace(sys, "breakpointhook", self._on_breakpoint_call)

    def _on_breakpoint_call(self, *args: object, **kwargs: object) -> None:
        guarded(self._stop_at)(sys._getframe(1))

    def _stop_at(self, frame: FrameType) -> None:
        self._control.stop_now(Stop(StopReason.BREAKPOINT, get_ident(), self._control.stack_at(frame)))

    @property
    def stop(self) -> Stop:
        assert self._control.stop, "the dispatcher has checked"
        return self._control.stop

    def _pause(self, _: Pause) -> None:
        """In a stop it waits its turn, since a request before it may set the game going."""
        control = self._control
        pause = partial(control.stop_soon, StopReason.PAUSE)
        if control.is_held or not control.submit(pause, False):
            pause()

    def step(self, go: Go, goal: Goal, line: int = 0) -> None:
        stop = self.stop
        if stop.is_hold:
            if goal is Goal.OUT:
                raise LocalError("the game has not started, so there is no call to finish")
            stop.end(Step(Goal.IN, stop.thread, libraries=go.libraries))
            return
        frame, thread = self._frame(go)
        libraries = go.libraries or self._script(frame).provenance is Provenance.LIBRARY
        if stop.error and stop.error.uncaught and thread == stop.thread:  # its frames have ended
            stop.end(Step(Goal.IN, thread))
        else:
            step = Step(goal, thread, frame, libraries, line, stands_at_a_line=thread in stop.parked)
            step.is_loose = not step.stands_at_a_line and (stop.is_from_outside or thread != stop.thread)
            stop.end(step)

    def until(self, go: Until) -> None:
        frame = None if self.stop.is_hold else self._frame(go)[0]
        script = self._script(frame) if frame else self._main_script()
        target = self._snap(script, go.line)
        if frame and target.scope == scope_of(frame.f_code):
            self.step(go, Goal.OVER, target.line)
        else:
            self._table.run_to(script, target)
            self.stop.end()

    def jump(self, go: Jump) -> None:
        stop = self.stop
        if ERROR_NAME in stop.scratch:
            raise LocalError(
                "the error has left that line, so it cannot jump; set a breakpoint there, and restart"
            )
        if not stop.at_line:
            raise LocalError("the game is not at the start of a line; step once, then jump")
        frame = stop.stack[0][0]
        if self._frame(go)[0] is not frame:
            raise LocalError("only the innermost frame of the stopped thread can jump")
        target = self._snap(self._script(frame), go.line)
        if (
            target.scope != scope_of(frame.f_code)
            or target.line not in self._index.info(frame.f_code).entries.values()
        ):
            raise LocalError(f"line {go.line} is not in {frame.f_code.co_qualname}")
        offset = self._index.info(frame.f_code).entry_of(target.line)
        deed = Deed(
            "jump", next(n for start, end, n in frame.f_code.co_lines() if start <= offset < end), frame
        )
        try:
            deeds.do(deed, lambda: _jump(deed))
        except ValueError as error:
            raise LocalError(f"cannot jump to line {go.line}: {error}") from error
        stop.stack[0], stop.is_at_statement = (frame, target.line), True
        stop.reason, stop.message, stop.breakpoints, stop.returned = StopReason.STEP, "", [], []
        self._control.halting.announce_again(stop)

    def _frame(self, go: Go) -> tuple[FrameType, int]:
        stop = self.stop
        if go.frame:
            node = stop.handles.frame(go.frame)
            return node.frame, node.thread
        frames = [frame for frame, _ in stop.stack]
        shown = (frame for frame in frames if self._script(frame).provenance is not Provenance.HIDDEN)
        return next(shown, frames[0]), stop.thread

    def _script(self, frame: FrameType) -> Script:
        return self._index.info(frame.f_code).script

    def _main_script(self) -> Script:
        for script in self._index.scripts_named(self._project.name):
            return script
        raise LocalError("the game has not loaded its first file; step once, then use until")

    def _snap(self, script: Script, line: int) -> Target:
        if target := self._table.binder.snap(script, line):
            return target
        if script.is_in_pieces:
            raise LocalError(why_not_in_pieces(script, line))
        raise LocalError(f"{script.name} has no code at or after line {line}")


def _jump(deed: Deed) -> None:
    # From 3.12 a jump warns as it sets unbound locals to None. No game thread is running to mind.
    with warnings.catch_warnings(action="ignore"):
        deed.frame.f_lineno = deed.details  # type: ignore[misc, union-attr]
