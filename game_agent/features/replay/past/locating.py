"""Finds a spot by its clues."""

from dataclasses import replace
from types import FrameType
from typing import Any

from .....protocol.errors import LocalError
from .....protocol.messages.past import END_OF_TICK, Found, Locate, Spot
from .....recording import values
from ....control.control import Control
from ....control.dispatch import Later
from ....control.errands import Errands
from ....control.odometer import Odometer
from ....runtime.game_modules import GameModules
from ....runtime.hooks import Hook
from ....runtime.threads import InAgent
from ....tracing.code_index import CodeIndex
from ....world.ticks import ticks
from ..places import Place
from .clues import Clues, Moment, call_at, calls_at

_IN_A_STATEMENT = Moment.WITHIN, Moment.LIBRARY, Moment.WAITING


def locate(
    request: Locate, index: CodeIndex, control: Control, errands: Errands, modules: GameModules
) -> Later:
    spot, before = request.spot, request.before
    search = Search(spot, index, control, errands.odometer, modules, takes_last=bool(before))
    until = before if before and before.tick == spot.tick else Spot(spot.tick, spot.thread, END_OF_TICK)
    later = errands.begin(request, until, search.conclude, counts=True)
    search.is_sure.add(lambda _: errands.finish())
    search.listen()
    return later


class Search:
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
        self.is_sure: Hook[[Spot]] = Hook()  # at each event that fits all the clues
        self._spot, self._takes_last = spot, takes_last
        self._index, self._control, self._odometer = index, control, odometer
        self._clues = clues = Clues(*values.unpack(spot.clues))
        self._quick, self._whole = Place(modules, clues.quick, is_quick=True), Place(modules, clues.whole)
        self._found: int | None = None
        self._quick_fits: set[int] = set()
        self._calls_fit: set[int] = set()

    def listen(self) -> None:
        if self._clues.moment != Moment.EXIT:
            self._odometer.statement.add(self._on_statement)
        if self._clues.moment != Moment.STATEMENT:
            self._odometer.exit.add(self._on_exit)
        if self._clues.moment in _IN_A_STATEMENT:
            self._control.raised.add(self._on_raise)
            self._control.report_raises(True)

    def _on_statement(self, frame: FrameType, thread: int, event: int) -> None:
        call, moment = self._odometer.call_of(frame), self._clues.moment
        if moment == Moment.STATEMENT:
            self._try(frame, call.line, thread, event)
        elif call.line_before:
            self._try(frame, call.line_before, thread, event)
        elif call.depth > 1:  # the statement goes on with a call
            caller = self._odometer.own_frames(frame)[-2]
            if moment == Moment.LIBRARY or caller is frame.f_back:
                self._try(caller, self._index.line_of(caller), thread, event)

    def _on_exit(self, frame: FrameType, thread: int, event: int, _: object) -> None:
        self._try(frame, self._index.line_of(frame), thread, event)

    def _on_raise(self, frame: FrameType, error: BaseException) -> None:
        with InAgent():
            if self._index.is_game_code(frame.f_code) and (spot := self._odometer.next_spot()):
                self._try(frame, self._index.line_of(frame), spot.thread, spot.event, type(error))

    def _try(self, top: FrameType, line: int, thread: int, event: int, error: type | None = None) -> None:
        spot, clues = self._spot, self._clues
        if top.f_code.co_name != clues.calls[-1][0] or call_at(self._index, top, line) != clues.calls[-1]:
            return
        if thread != spot.thread or event < spot.event or ticks.count != spot.tick:
            return
        if clues.error:
            if error and error.__qualname__ == clues.error:
                self._found = event  # any earlier one was caught
        elif clues.calls[:-1] == self._calls_of(self._odometer.own_frames(top))[:-1]:
            self._calls_fit.add(event)
            if self._quick.has_variables(top):
                self._on_quick_fit(top, event)

    def _calls_of(self, frames: list[FrameType]) -> list[Any]:
        return calls_at(self._index, [(each, self._index.line_of(each)) for each in reversed(frames)])

    def _on_quick_fit(self, top: FrameType, event: int) -> None:
        self._quick_fits.add(event)
        if self._takes_last or self._clues.moment == Moment.WAITING:
            self._found = event
        elif len(self._quick_fits) > self._clues.repeats and self._whole.has_variables(top):
            self._found = event
            self.is_sure(replace(self._spot, event=event, clues=b""))

    def conclude(self, top: FrameType | None) -> Found:
        spot, event, frames = self._spot, self._found, self._odometer.own_frames(top)
        moment = self._clues.moment
        may_be_last = moment == Moment.WAITING or (event is None and moment in _IN_A_STATEMENT)
        if may_be_last and not self._takes_last and self._clues.calls == self._calls_of(frames):
            event = END_OF_TICK
        if event is None and len(self._calls_fit) == 1:  # as in a library's call, whose result is yet to come
            (event,) = self._calls_fit
        if event is None:
            raise LocalError(
                f"a replay cannot tell where in its tick this stop is; step once, or `goto {spot.tick}`"
            )
        return Found(replace(spot, event=event, clues=b""))
