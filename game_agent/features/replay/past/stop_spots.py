"""Tells the host where a stop is in the run, in a live game and in a replay alike."""

from collections.abc import Callable
from dataclasses import replace
from threading import get_ident
from types import FrameType
from typing import TYPE_CHECKING, Any

from .....protocol.errors import LocalError
from .....protocol.messages.control import StopReason
from .....protocol.messages.past import END_OF_TICK, Behind, Spot, Whereabouts, WhereIsStop
from ....control.control import Control
from ....control.dispatch import Dispatcher, On
from ....control.stepping import Goal
from ....control.stop import ERROR_NAME, Stack, Stop
from ....runtime.faults import safely
from ....runtime.game_modules import GameModules
from ....runtime.hooks import Hooks
from ....runtime.threads import game_frames
from ....tracing.code_index import CodeIndex
from ....world.gate import gate
from ....world.tape import Lane
from ....world.ticks import ticks
from ..deeds.places import Place
from ..deeds.recording import DeedPlace, When
from .clues import Clues, Moment, calls_at
from .like_stops import LikeStops

if TYPE_CHECKING:
    from ....control.odometer import Odometer

STANDS_NOTE = "stands"  # the fields of the spot at which the game is stopped, or None once it goes on
_LONGEST_TRAIL = 100
_WHEN_WITHIN: dict[Moment, When] = {Moment.RAISE: When.RAISE, Moment.EXIT: When.EXIT}


class StopSpots:
    def __init__(
        self,
        hooks: Hooks,
        dispatcher: Dispatcher,
        index: CodeIndex,
        control: Control,
        game_modules: GameModules,
        odometer: "Odometer | None" = None,
    ) -> None:
        """A live game has no odometer."""
        self._index, self._control, self._game_modules = index, control, game_modules
        self._odometer = odometer
        self.fixed: Spot | None = None  # of this stop, if it is known already
        self.trail: list[Spot] = []
        self.behind: Callable[[Spot, list[FrameType]], Behind | None] = lambda spot, frames: None
        self._noted: Spot | None = None
        self._step_began: Spot | None = None  # of the `next` that is under way
        self._like_stops = LikeStops(hooks, index, control)
        dispatcher.handle(WhereIsStop, self._tell, On.STOP)
        hooks.stop_begins.add(self._on_stop)
        hooks.stop_ends.add(self._on_going)

    def fix(self) -> None:
        """Before the user changes what the clues are taken from."""
        if (stop := self._control.stop) and not stop.is_hold and stop.thread in gate.lanes:
            self.fixed = self._spot_of(stop)

    def note_stop(self) -> None:
        """In a live game, on the thread that serves the stop. The recording may end here."""
        stop = self._control.stop
        if (
            gate.tape
            and stop
            and not stop.is_hold
            and stop.thread == get_ident()
            and stop.thread in gate.lanes
        ):
            is_past_the_raise = stop.error and stop.error.uncaught
            spot = None if is_past_the_raise else safely(self._spot_of, stop)
            self._note(spot if spot and spot.clues else None)

    def turn_of_deed(self, lane: Lane) -> DeedPlace:
        """For one that is about to be done."""
        stop, stretch = self._control.stop, self._like_stops.stretch_of(lane)
        earlier, stretch.before_deed = stretch.stops[stretch.before_deed :], len(stretch.stops)
        if not (stop and stop.thread == get_ident() and (own := self._own(stop.stack))):
            return DeedPlace()
        moment = self._moment_of(stop, own)[0]
        is_sure = moment is Moment.STATEMENT and stretch.has_missed_none(stop, len(own))
        if moment is not Moment.STATEMENT or not earlier:
            return DeedPlace(_WHEN_WITHIN.get(moment, When.WITHIN), None, is_sure)
        quick = Place(self._game_modules, is_quick=True).describe(own[0][0])
        repeats = earlier.count(_likeness(moment, calls_at(self._index, own), quick))
        return DeedPlace(repeats=[quick, repeats] if repeats else None, is_sure=is_sure)

    def _note(self, spot: Spot | None) -> None:
        if gate.tape and spot != self._noted:
            self._noted = spot
            gate.tape.note(STANDS_NOTE, spot and list(vars(spot).values()))

    def _tell(self, request: WhereIsStop) -> Whereabouts:
        stop = self._control.stop
        assert stop
        if stop.is_hold:
            raise LocalError("the game has not started, so it has no past")
        if stop.thread not in gate.lanes or not gate.tape:
            raise LocalError("this place is not in the recording; `goto` leads to a tick that is")
        stack = stop.stack
        if request.frame:
            frames, chosen = [frame for frame, _ in stack], stop.handles.frame(request.frame).frame
            if chosen not in frames:
                raise LocalError("only the thread that has stopped can go back; `thread` chooses it")
            stack = stack[frames.index(chosen) :]
        spot, own = self._spot_of(stop), [frame for frame, _ in reversed(self._own(stop.stack))]
        behind = None if spot.clues or spot.event == END_OF_TICK else self.behind(spot, own)
        return Whereabouts(spot, len(self._own(stack)), self.trail, behind)

    def _own(self, stack: Stack) -> Stack:
        return [(frame, line) for frame, line in stack if self._index.is_game_code(frame.f_code)]

    def _spot_of(self, stop: Stop, *, is_quick: bool = False) -> Spot:
        if self.fixed:
            return self.fixed
        own, odometer = self._own(stop.stack), self._odometer
        lane = gate.lanes[stop.thread]
        spot = Spot(ticks.count, lane.number, 0, len(own))
        if stop.reason in (StopReason.END, StopReason.DIVERGED) or not own:
            return replace(spot, event=END_OF_TICK)
        moment, own = self._moment_of(stop, own)
        top, calls = own[0][0], calls_at(self._index, own)
        if odometer:
            spot = odometer.spot_of(stop.thread, spot.depth, may_be_at_event=not stop.error)
        if stop.error and stop.error.uncaught:  # clean-up code may have run since the raise
            clues = Clues(Moment.RAISE, calls, lane.readings, error=stop.error.type)
            return replace(spot, event=0, clues=clues.packed())
        spot = replace(spot, is_at_statement=moment is Moment.STATEMENT)
        if odometer and odometer.is_on:
            return spot
        quick = Place(self._game_modules, is_quick=True).describe(top)
        whole = None if is_quick else Place(self._game_modules).describe(top)
        stretch, likeness = self._like_stops.stretch_of(lane), _likeness(moment, calls, quick)
        repeats = stretch.stops.count(likeness)
        # The stop is ending. Within a statement, several stops may lie before one event.
        if is_quick and moment in (Moment.STATEMENT, Moment.EXIT):
            stretch.stops.append(likeness)
        are_all = moment is Moment.STATEMENT and stretch.has_missed_none(stop, len(own))
        has_written = stop.reason is StopReason.WATCH
        clues = Clues(moment, calls, lane.readings, quick, whole, repeats, are_all, has_written)
        return replace(spot, clues=clues.packed())

    def _moment_of(self, stop: Stop, own: Stack) -> tuple[Moment, Stack]:
        """With the game's frames at that moment."""
        if stop.is_from_outside and not stop.is_at_statement:
            return Moment.WAITING if gate.lanes[stop.thread].is_calling else Moment.LIBRARY, own
        if ERROR_NAME in stop.scratch:
            return Moment.RAISE, own
        if own[0][0] is not stop.stack[0][0]:
            return Moment.LIBRARY, own
        if stop.reason is StopReason.STEP and not stop.at_line:  # `finish`
            ended = game_frames().get(stop.thread)
            if ended and ended.f_back is own[0][0] and self._index.is_game_code(ended.f_code):
                return Moment.EXIT, [(ended, self._index.line_of(ended)), *own]
        return Moment.STATEMENT if stop.is_at_statement else Moment.WITHIN, own

    def _on_stop(self) -> None:
        began, self._step_began = self._step_began, None
        if not self.fixed:  # else it is an arrival, which brings its trail
            self.trail = [*self.trail[-_LONGEST_TRAIL:], began] if began else []

    def _on_going(self) -> None:
        stop = self._control.stop
        if stop and gate.tape and stop.thread in gate.lanes:
            safely(self._remember, stop)
        self.fixed = None
        self._note(None)

    def _remember(self, stop: Stop) -> None:
        spot, step = self._spot_of(stop, is_quick=True), stop.next_step
        if step and step.goal is Goal.OVER and not step.line and step.thread == stop.thread:
            self._step_began = spot


def _likeness(moment: Moment, calls: list[Any], quick: Any) -> int:
    return hash(str([moment, calls, quick]))
