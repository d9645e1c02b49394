"""The places that an errand passes: each tick's end, and each event of a tick that it traces."""

from collections.abc import Callable
from functools import wraps
from threading import get_ident
from types import FrameType
from typing import Any, NoReturn

from .....protocol.errors import LocalError
from .....protocol.messages.base import Reply, Request
from .....protocol.messages.past import END_OF_TICK, Spot
from ....control.errands import Errands
from ....runtime.errors import describe_error
from ....runtime.hooks import Hook
from ....runtime.threads import InAgent, game_frames
from ....tracing.tracer import Exit
from ....world.gate import gate
from ....world.ticks import ticks
from .holding import let_go, sweep

Place = tuple[int, int, int]  # a spot's tick, thread and event
AFTER_EVENTS = END_OF_TICK - 1  # as an event's number: in the statement that ends the tick


def place_of(spot: Spot) -> Place:
    return (spot.tick, 0, END_OF_TICK) if spot.event >= AFTER_EVENTS else (spot.tick, spot.thread, spot.event)


class Course:
    def __init__(self, errands: Errands, *spots: Spot) -> None:
        """It runs until it has passed all of `spots`, and traces the ticks that they lie within."""
        self.odometer = errands.odometer
        self.passed: Hook[[FrameType | None]] = Hook()  # the hold first, with the innermost frame
        self.tick_begins: Hook[[]] = Hook()  # after `passed`, once it is known whether the tick is traced
        self.is_traced: Callable[[int], bool] = lambda tick: False
        self.start = self.tick = ticks.count  # `tick` moves on only when its end has been passed
        self.place: Place = self.start - 1, 0, END_OF_TICK
        self.exit: Exit | None = None  # if the place is a call's end
        self._errands, self._ahead = errands, set(map(place_of, spots))
        self.needed_ticks = {tick for tick, _, event in self._ahead if event != END_OF_TICK}
        self._failure = ""

    @property
    def is_at_end_of_tick(self) -> bool:
        return self.place[2] == END_OF_TICK

    @property
    def spot(self) -> Spot:
        return Spot(*self.place)

    def is_at(self, spot: Spot) -> bool:
        """For one of `spots`. One that comes after its tick's last event is at that tick's end."""
        place = place_of(spot)
        is_overdue = self.is_at_end_of_tick and self.place[0] == place[0] and place in self._ahead
        return place == self.place or is_overdue

    def begin(self, request: Request, conclude: Callable[[], Reply]) -> Reply:
        """For the request's handler. Any listener may raise LocalError."""

        def conclusion(top: FrameType | None) -> Reply:
            if self._failure:
                raise LocalError(self._failure)
            if self._ahead:  # the recording has ended
                self.place, self.exit = (self.tick, 0, END_OF_TICK), None
                self.passed(top)
            return conclude()

        self.passed(game_frames().get(get_ident()))
        self._ahead.discard(self.place)
        if not self._ahead:
            return conclude()
        self.odometer.statement.add(self.guard(self._on_event))
        self.odometer.exit.add(self.guard(self._on_event))
        gate.patcher.listen(ticks.ended, self.guard(self._on_tick))
        self._begin_tick()
        return self._errands.begin(request, Spot(max(self._ahead)[0], event=END_OF_TICK), conclusion)

    def guard(self, listener: Callable[..., object]) -> Callable[..., None]:
        """For one that the game's own code calls."""

        @wraps(listener)
        def call(*arguments: Any) -> None:
            try:
                with InAgent():
                    listener(*arguments)
            except LocalError as error:
                self.fail(str(error))
            except RecursionError:
                pass  # the next place has more room
            except Exception as error:
                self.fail(f"the search has failed at tick {self.tick}: {describe_error(error)}")

        return call

    def fail(self, why: str) -> NoReturn:
        self._failure = why
        self._errands.finish()

    def _on_event(self, frame: FrameType, thread: int, event: int, how: Exit | None = None) -> None:
        self.exit = how
        self._pass((self.tick, thread, event), frame)

    def _on_tick(self) -> None:
        self.exit = None
        self._pass((self.tick, 0, END_OF_TICK), game_frames().get(get_ident()))
        self.tick = ticks.count
        self._begin_tick()

    def _pass(self, place: Place, top: FrameType | None) -> None:
        self.place = place
        self.passed(top)
        self._ahead.discard(place)
        if top and self.exit in (Exit.RETURN, Exit.RAISE):
            let_go(top)
        elif place[2] == END_OF_TICK:
            sweep()
            self._ahead = {each for each in self._ahead if each[0] > place[0]}
        if not self._ahead:
            self._errands.finish(top)

    def _begin_tick(self) -> None:
        if self.tick in self.needed_ticks or self.is_traced(self.tick):
            self.odometer.start()
        else:
            self.odometer.stop()
        self.tick_begins()
