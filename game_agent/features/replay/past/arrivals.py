"""Stops a replay at a spot, and keeps counting events near each stop, so that the next has a spot too."""

from threading import get_ident
from types import FrameType

from .....protocol.errors import LocalError
from .....protocol.messages.past import GoToSpot, Spot
from ....control.control import Control
from ....control.dispatch import Dispatcher, On
from ....control.odometer import Odometer
from ....control.stepping import Goal
from ....control.stop import Stack, Stop
from ....runtime.faults import guarded
from ....runtime.hooks import Hooks
from ....runtime.threads import game_frames
from ....world.gate import gate
from ....world.ticks import ticks
from .stop_spots import StopSpots

_EVENTS_AFTER_A_STOP = 30_000  # about a tenth of a second; then the replay runs at full speed


class Arrivals:
    def __init__(
        self, hooks: Hooks, dispatcher: Dispatcher, control: Control, odometer: Odometer, spots: StopSpots
    ) -> None:
        self._control, self._odometer, self._spots = control, odometer, spots
        self._goal: GoToSpot | None = None
        self._details: dict[str, str] = {}  # for the stop at a statement that is about to come
        self._events_left = 0
        self._counts_from = -1  # a tick
        self._is_seen = False  # else it is on an errand, which sees to the counting itself
        dispatcher.handle(GoToSpot, self._go_to, On.STOP)
        hooks.stop_begins.add(self._on_stop)
        odometer.statement.add(self._on_statement)
        odometer.exit.add(self._on_event)
        gate.patcher.listen(ticks.ended, guarded(self._on_tick))

    def count_from_here(self) -> None:
        """As the hold ends."""
        self._is_seen, self._events_left = True, _EVENTS_AFTER_A_STOP
        self._odometer.start()

    def count_from(self, tick: int) -> None:
        """No stop comes before that tick's end, so the way there needs no tracer."""
        self._counts_from = tick
        self._odometer.stop()

    def _go_to(self, request: GoToSpot) -> None:
        stop = self._control.stop
        if not (stop and stop.is_hold) or request.spot.clues or request.spot.tick < ticks.count:
            raise LocalError("the replay is past that place")
        self._goal, self._control.passes_over = request, lambda _: True
        self.count_from_here()
        stop.end()

    def _on_stop(self) -> None:
        if self._details and (stop := self._control.stop):
            stop.details, self._details = self._details, {}
        self._goal, self._is_seen, self._events_left = None, True, _EVENTS_AFTER_A_STOP

    def _on_tick(self) -> None:
        goal, step = self._goal, self._control.step
        if goal and ticks.count > goal.spot.tick:  # the spot lay after the tick's last event
            self._stop_within(goal, game_frames().get(get_ident()))
        elif ticks.count == self._counts_from or (step and step.goal in (Goal.ANY_LINE, Goal.IN)):
            # A stop is near.
            self._events_left = _EVENTS_AFTER_A_STOP
            self._odometer.start()

    def _on_statement(self, frame: FrameType, thread: int, event: int) -> None:
        goal = self._goal
        if not (goal and self._is_at(goal, thread, event)):
            self._on_event(frame, thread, event)
        elif goal.spot.is_at_statement:
            self._arrive(goal)
            self._details = goal.details
            self._control.stop_soon(goal.reason, goal.message, get_ident())
        else:
            self._stop_within(goal, frame, at_statement=True)

    def _on_event(self, frame: FrameType, thread: int, event: int, *_: object) -> None:
        if goal := self._goal:
            if self._is_at(goal, thread, event):
                self._stop_within(goal, frame)
        elif self._is_seen:
            self._events_left -= 1
            if self._events_left < 0:
                self._odometer.stop()

    def _is_at(self, goal: GoToSpot, thread: int, event: int) -> bool:
        return (ticks.count, thread, event) == (goal.spot.tick, goal.spot.thread, goal.spot.event)

    def _arrive(self, goal: GoToSpot) -> None:
        self._goal = self._control.passes_over = None
        self._spots.fixed, self._spots.trail = goal.spot, goal.trail

    def stack_at_last_stop(self, top: FrameType) -> Stack:
        """As the live game's stop showed it, if the recording ends at one."""
        spot, lane = self._spots.fixed, gate.lanes.get(get_ident())
        if spot and lane and spot.thread == lane.number and not spot.is_at_statement:
            return self._stack_within(spot, top, at_statement=True) or self._control.stack_at(top)
        return self._control.stack_at(top)

    def _stack_within(self, spot: Spot, top: FrameType | None, *, at_statement: bool) -> Stack:
        """As a watch does, it shows the statement that has just run."""
        if not (frames := self._odometer.own_frames(top)[: spot.depth]):
            return []
        stack = self._control.stack_at(frames[-1])
        if frames[-1] is top and at_statement:
            stack[0] = top, self._odometer.call_of(top).line_before or stack[0][1]
        return stack

    def _stop_within(self, goal: GoToSpot, top: FrameType | None, *, at_statement: bool = False) -> None:
        self._arrive(goal)
        if stack := self._stack_within(goal.spot, top, at_statement=at_statement):
            stack[0] = stack[0][0], goal.line or stack[0][1]
            self._control.halt(Stop(goal.reason, get_ident(), stack, goal.message, details=goal.details))
