"""Finds a spot by its clues."""

from dataclasses import replace
from threading import get_ident
from time import process_time, sleep
from types import FrameType
from typing import Any

from .....protocol.errors import LocalError
from .....protocol.messages.past import END_OF_TICK, Behind, Found, Locate, Spot, TryDeed
from .....recording import values
from ....control.control import Control
from ....control.deeds import Trial, deeds
from ....control.dispatch import Later
from ....control.errands import Errands
from ....control.odometer import Odometer
from ....runtime.game_modules import GameModules
from ....runtime.hooks import Hook
from ....runtime.threads import InAgent, spawn
from ....tracing.code_index import CodeIndex
from ....world.gate import gate
from ....world.ticks import ticks
from ..deeds.places import Place
from .clues import Clues, Moment, call_at, calls_at
from .footprints import Footprints

_IN_A_STATEMENT = Moment.WITHIN, Moment.LIBRARY, Moment.WAITING
_LOOK_ON_SECONDS = 0.5  # of the processor, for a second place that fits. The game may never read again.
_NAP_SECONDS, _MOST_NAPS = 0.02, 500
_NOT_SEARCHED = (
    "the game runs on from here for over half a second without reading anything; should it come to this "
    "line again later with the same variables, a replay takes the first time for yours"
)


def locate(
    request: Locate,
    index: CodeIndex,
    control: Control,
    errands: Errands,
    footprints: Footprints,
    modules: GameModules,
) -> Later:
    spot, before = request.spot, request.before
    search = Search(spot, index, control, errands.odometer, modules, takes_last=bool(before))
    until = before if before and before.tick == spot.tick else Spot(spot.tick, spot.thread, END_OF_TICK)
    limit = _LookingOn(errands)
    behind: dict[int, Behind] = {}  # by the event that fits

    def on_fit(event: int, top: FrameType) -> None:
        behind[event] = footprints.behind(replace(spot, event=event), errands.odometer.own_frames(top))

    def conclude(top: FrameType | None) -> Found:
        found = limit.stated(search.conclude(top))
        return replace(found, behind=behind.get(found.spot.event) if found.spot else None)

    later = errands.begin(request, until, conclude, counts=True)
    if not before:
        search.fitting.add(on_fit)
    search.first_fit.add(lambda _: limit.begin() if request.looks_on else errands.finish())
    search.is_over.add(errands.finish)
    search.listen()
    return later


def try_deed(request: TryDeed, errands: Errands) -> Later:
    """A deed may end its loop, so only a replay without it shows whether there are like turns."""
    lines: list[int] = []
    limit = _LookingOn(errands)

    def on_fit(line: int) -> None:
        lines.append(line)
        if lines[1:]:
            errands.finish()
        limit.begin()

    def conclude(_: FrameType | None) -> Found:
        if not lines[1:]:
            return limit.stated(Found())
        return Found(
            message=f"a replay cannot tell in which turn of line {lines[0]} you changed the game at tick "
            f"{tick}, since several have the same variables; it takes the first, so what follows may be wrong"
        )

    tick, deeds.trial = ticks.count, Trial(request.number, on_fit)
    return errands.begin(request, Spot(tick, event=END_OF_TICK), conclude)


class _LookingOn:
    """Limits the search for a second place that fits."""

    def __init__(self, errands: Errands) -> None:
        self._errands = errands
        self._was_met = False

    def begin(self) -> None:
        spawn(self._finish_soon)

    def stated(self, found: Found) -> Found:
        return replace(found, message=_NOT_SEARCHED) if self._was_met and not found.message else found

    def _finish_soon(self) -> None:
        deadline = process_time() + _LOOK_ON_SECONDS
        for _ in range(_MOST_NAPS):
            if process_time() < deadline:
                sleep(_NAP_SECONDS)
        self._was_met = process_time() >= deadline  # or the game only waits
        self._errands.finish()


class Search:
    """A place within a statement goes by the next event."""

    def __init__(
        self,
        spot: Spot,
        index: CodeIndex,
        control: Control,
        odometer: Odometer,
        modules: GameModules,
        *,
        takes_last: bool = False,
    ) -> None:
        self.fitting: Hook[[int, FrameType]] = Hook()  # with each event that fits, and the frame
        self.first_fit: Hook[[Spot]] = Hook()
        self.is_over: Hook[[]] = Hook()  # no later event can change the answer
        self._spot, self._takes_last = spot, takes_last
        self._index, self._control, self._odometer = index, control, odometer
        self._clues = clues = Clues(*values.unpack(spot.clues))
        self._quick, self._whole = Place(modules, clues.quick, is_quick=True), Place(modules, clues.whole)
        self._fits: list[int] = []  # the events that fit all the clues
        self._calls_fit: set[int] = set()
        self._to_pass = 0 if takes_last else clues.repeats
        self._has_begun_alike = False  # the last event was that statement's start, with the stop's variables
        self._is_past_readings = False

    def listen(self) -> None:
        self._odometer.statement.add(self._on_statement)
        self._odometer.exit.add(self._on_exit)
        if self._clues.moment == Moment.RAISE:
            self._control.raised.add(self._on_raise)
            self._control.report_raises(True)

    def _on_statement(self, frame: FrameType, thread: int, event: int) -> None:
        call, clues = self._odometer.call_of(frame), self._clues
        if not self._is_in_reach(thread):
            return
        if clues.moment == Moment.STATEMENT:
            self._try(frame, call.line, event)
        elif clues.moment in _IN_A_STATEMENT:
            if call.line_before:
                self._try(frame, call.line_before, event)
            elif call.depth > 1:  # the statement goes on with a call
                caller = self._odometer.own_frames(frame)[-2]
                if clues.moment != Moment.WITHIN or caller is frame.f_back:
                    self._try(caller, self._index.line_of(caller), event)
            may_be_next = not clues.has_written and self._has_calls(frame, call.line)
            self._has_begun_alike = may_be_next and self._has_variables(frame)
        self._count_readings()

    def _on_exit(self, frame: FrameType, thread: int, event: int, _: object) -> None:
        if self._is_in_reach(thread):
            if self._clues.moment not in (Moment.STATEMENT, Moment.RAISE):
                self._try(frame, self._index.line_of(frame), event)
            self._has_begun_alike = False
            self._count_readings()

    def _on_raise(self, frame: FrameType, error: BaseException) -> None:
        with InAgent():
            spot = self._odometer.next_spot()
            if not (spot and self._is_in_reach(spot.thread) and self._index.is_game_code(frame.f_code)):
                return
            line, clues = self._index.line_of(frame), self._clues
            if not clues.error:
                self._try(frame, line, spot.event)
            elif (type(error).__qualname__, call_at(self._index, frame, line)) == (
                clues.error,
                clues.calls[-1],
            ):
                self._fits = [spot.event]  # any earlier one was caught
                self.fitting(spot.event, frame)

    def _is_in_reach(self, thread: int) -> bool:
        return thread == self._spot.thread and ticks.count == self._spot.tick and not self._is_past_readings

    def _count_readings(self) -> None:
        if _readings() > self._clues.readings:
            self._is_past_readings = True
            self.is_over()

    def _try(self, top: FrameType, line: int, event: int) -> None:
        clues = self._clues
        more_readings = _readings() - clues.readings
        if more_readings < 0 or (more_readings and clues.moment not in _IN_A_STATEMENT):
            return
        if event < self._spot.event or event in self._fits[-1:] or not self._has_calls(top, line):
            return
        self._calls_fit.add(event)
        if self._to_pass:
            self._to_pass -= self._quick.has_variables(top)
        elif clues.moment != Moment.WAITING and (self._has_begun_alike or self._has_variables(top)):
            self._fits.append(event)
            self.fitting(event, top)
            if event != END_OF_TICK and not self._takes_last:
                self._tell_of_fit()

    def _tell_of_fit(self) -> None:
        if len(self._fits) == 1:
            self.first_fit(replace(self._spot, event=self._fits[0], clues=b""))
        if len(self._fits) > 1 or self._clues.are_all_repeats:
            self.is_over()

    def _has_calls(self, top: FrameType, line: int) -> bool:
        calls = self._clues.calls
        if top.f_code.co_name != calls[-1][0] or call_at(self._index, top, line) != calls[-1]:
            return False
        return calls[:-1] == self._calls_of(self._odometer.own_frames(top))[:-1]

    def _calls_of(self, frames: list[FrameType]) -> list[Any]:
        return calls_at(self._index, [(each, self._index.line_of(each)) for each in reversed(frames)])

    def _has_variables(self, top: FrameType) -> bool:
        return self._quick.has_variables(top) and (self._takes_last or self._whole.has_variables(top))

    def conclude(self, top: FrameType | None) -> Found:
        spot, clues, frames = self._spot, self._clues, self._odometer.own_frames(top)
        if frames and clues.moment in _IN_A_STATEMENT and not (self._takes_last or self._is_past_readings):
            self._try(frames[-1], self._index.line_of(frames[-1]), END_OF_TICK)
        fits = self._fits[-1:] if self._takes_last else self._fits
        if clues.moment == Moment.WAITING:
            is_waiting = END_OF_TICK in self._calls_fit and _readings() == clues.readings
            fits = [END_OF_TICK] if is_waiting else sorted(self._calls_fit)[:1]
        if not fits and len(self._calls_fit) == 1:  # its variables have changed before the next event
            fits = list(self._calls_fit)
        if not fits:
            raise LocalError(
                f"a replay cannot tell where in its tick this stop is; step once, or `goto {spot.tick}`"
            )
        doubt = (
            f"a replay cannot tell which turn of line {clues.calls[-1][1]} this stop is, since several have "
            "the same variables; the past is that of the first, so later turns may be missing from it"
        )
        return Found(replace(spot, event=fits[0], clues=b""), message=doubt if fits[1:] else "")


def _readings() -> int:
    lane = gate.lanes.get(get_ident())
    return lane.readings if lane else -1
