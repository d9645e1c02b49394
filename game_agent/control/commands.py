"""The host's requests to pause, step, jump and go on."""

import os
import sys
import warnings
from types import FrameType
from typing import TYPE_CHECKING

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
    Until,
)
from ..dispatch import On
from ..tracing.project import Owner
from ..tracing.script import Script, scope_of
from .stepping import Goal, Step
from .stop import HOLD, Stop

if TYPE_CHECKING:
    from ..agent import Agent


def install(agent: "Agent") -> None:
    commands = _Commands(agent)
    agent.handle(Pause, commands.pause)
    agent.handle(DebugResume, lambda _: commands.stop.end(), On.STOP)
    agent.handle(DebugStep, lambda go: commands.step(go, Goal.OVER), On.STOP)
    agent.handle(DebugStepIn, lambda go: commands.step(go, Goal.IN), On.STOP)
    agent.handle(DebugStepOut, lambda go: commands.step(go, Goal.OUT), On.STOP)
    agent.handle(Until, commands.until, On.STOP)
    agent.handle(Jump, commands.jump, On.STOP)

    def on_breakpoint_call(*args: object, **kwargs: object) -> None:
        caller = sys._getframe(1)
        agent.guarded(lambda: agent.control.stop_now(agent.control.stack_at(caller), "breakpoint"))()

    if os.environ.get("PYTHONBREAKPOINT") != "0":
        agent.replace(sys, "breakpointhook", on_breakpoint_call)


class _Commands:
    def __init__(self, agent: "Agent") -> None:
        self._agent = agent

    @property
    def stop(self) -> Stop:
        assert self._agent.control.stop, "the dispatcher has checked"
        return self._agent.control.stop

    def pause(self, _: Pause) -> None:
        self._agent.control.stop_soon("pause")

    def step(self, go: Go, goal: Goal, line: int = 0) -> None:
        stop = self.stop
        if stop.reason == HOLD:
            if goal is Goal.OUT:
                raise LocalError("the game has not started, so there is no call to finish")
            stop.end(Step(Goal.IN, stop.thread, libraries=go.libraries))
            return
        frame, thread = self._frame(go)
        libraries = go.libraries or self._script(frame).owner is Owner.LIBRARY
        if stop.error and stop.error.uncaught and thread == stop.thread:  # its frames have ended
            stop.end(Step(Goal.IN, thread))
        else:
            stop.end(Step(goal, thread, frame, libraries, line, stands_at_a_line=thread in stop.parked))

    def until(self, go: Until) -> None:
        frame = None if self.stop.reason == HOLD else self._frame(go)[0]
        script = self._script(frame) if frame else self._main_script()
        target = self._snap(script, go.line)
        if frame and target.scope == scope_of(frame.f_code):
            self.step(go, Goal.OVER, target.line)
        else:
            self._agent.breakpoints.run_to(script, target)
            self.stop.end()

    def jump(self, go: Jump) -> None:
        stop = self.stop
        if not stop.at_line:
            raise LocalError("the game is not at the start of a line; step once, then jump")
        frame = stop.stack[0][0]
        if self._frame(go)[0] is not frame:
            raise LocalError("only the innermost frame of the stopped thread can jump")
        target = self._snap(self._script(frame), go.line)
        if target.scope != scope_of(frame.f_code):
            raise LocalError(f"line {go.line} is not in {frame.f_code.co_qualname}")
        entries = self._agent.index.info(frame.f_code).entries
        offset = min(offset for offset, line in entries.items() if line == target.line)
        try:
            # From 3.12 a jump warns as it sets unbound locals to None. No game thread is running to mind.
            with warnings.catch_warnings(action="ignore"):
                frame.f_lineno = next(n for start, end, n in frame.f_code.co_lines() if start <= offset < end)  # type: ignore[misc]
        except ValueError as error:
            raise LocalError(f"cannot jump to line {go.line}: {error}") from error
        stop.stack[0] = frame, target.line
        stop.reason, stop.message, stop.breakpoints, stop.returned = "step", "", [], []
        self._agent.control.halting.announce_again(stop)

    def _frame(self, go: Go) -> tuple[FrameType, int]:
        stop = self.stop
        if go.frame:
            node = stop.handles.frame(go.frame)
            return node.frame, node.thread
        frames = [frame for frame, _ in stop.stack]
        shown = (frame for frame in frames if self._script(frame).owner is not Owner.HIDDEN)
        return next(shown, frames[0]), stop.thread

    def _script(self, frame: FrameType) -> Script:
        return self._agent.index.info(frame.f_code).script

    def _main_script(self) -> Script:
        for script in self._agent.index.scripts_named(self._agent.project.name):
            return script
        raise LocalError("the game has not loaded its first file; step once, then use until")

    def _snap(self, script: Script, line: int) -> Target:
        if target := self._agent.breakpoints.binder.snap(script, line):
            return target
        raise LocalError(f"{script.name} has no code at or after line {line}")
