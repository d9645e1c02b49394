"""Between two readings, turns of a loop may agree in every variable. Only the stops tell them apart."""

import sys
from dataclasses import dataclass, field

from .....protocol.messages.control import StopReason
from ....control.control import Control
from ....control.stepping import Goal
from ....control.stop import Stop
from ....runtime.hooks import Hooks
from ....runtime.threads import stack_of
from ....tracing.code_index import CodeIndex
from ....tracing.replace import RESUMES
from ....world.gate import gate
from ....world.tape import Lane

_ANY_DEPTH = sys.maxsize


@dataclass
class Stretch:
    """One thread's way since its last reading."""

    readings: int
    stops: list[int] = field(default_factory=list)  # a hash of the quick clue of each
    before_deed: int = 0  # how many of those came before the last deed
    # No statement has run without a stop: down to this depth, and at these breakpoints. None is all.
    depth: int = _ANY_DEPTH
    breakpoints: frozenset[str] | None = None

    def has_missed_none(self, stop: Stop, depth: int) -> bool:
        """Of the runs of that stop's statement."""
        return depth <= self.depth or not (self.breakpoints or frozenset()).isdisjoint(stop.breakpoints)


class LikeStops:
    def __init__(self, hooks: Hooks, index: CodeIndex, control: Control) -> None:
        self._index, self._control = index, control
        self._stretches: dict[Lane, Stretch] = {}
        self._forget_move()
        control.going_on.add(self._on_going)
        hooks.stop_begins.add(self._on_stop)
        hooks.host_left.add(self._forget_move)

    def stretch_of(self, lane: Lane) -> Stretch:
        if not (stretch := self._stretches.get(lane)) or stretch.readings != lane.readings:
            stretch = self._stretches[lane] = Stretch(lane.readings)
        return stretch

    def _forget_move(self) -> None:
        self._thread: int | None = None  # that is being stepped
        self._depth = 0
        self._breakpoints = frozenset[str]()

    def _on_going(self) -> None:
        self._forget_move()
        self._breakpoints = self._control.plain_breakpoints
        if not (step := self._control.step):
            return
        if step.goal is Goal.IN:
            self._thread, self._depth = step.thread, _ANY_DEPTH
        elif (
            step.goal is Goal.OVER and step.frame and not (step.line or step.frame.f_code.co_flags & RESUMES)
        ):
            depth = sum(self._index.is_game_code(each.f_code) for each in stack_of(step.frame))
            self._thread, self._depth = step.thread, depth

    def _on_stop(self) -> None:
        if not (stop := self._control.stop):
            return
        depth = self._depth if stop.reason is StopReason.STEP and stop.thread == self._thread else 0
        if depth != _ANY_DEPTH:  # a `next` that has left its call goes over the caller's other calls
            depth = min(depth, sum(self._index.is_game_code(frame.f_code) for frame, _ in stop.stack))
        held = self._breakpoints & self._control.plain_breakpoints
        lanes = dict(gate.lanes)
        self._stretches = {lane: self.stretch_of(lane) for lane in lanes.values()}
        for thread, lane in lanes.items():
            if thread != stop.thread or stop.reason is not StopReason.TICK:  # that is the tick's first line
                stretch = self._stretches[lane]
                stretch.depth = min(stretch.depth, depth if thread == stop.thread else 0)
                stretch.breakpoints = held if stretch.breakpoints is None else held & stretch.breakpoints
