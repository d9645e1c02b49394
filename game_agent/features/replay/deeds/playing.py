"""Does again what the user did to the recorded game, at the same place."""

import sys
from collections.abc import Callable
from contextlib import suppress
from threading import get_ident
from types import FrameType
from typing import Any

from ....control.control import Control
from ....control.deeds import Deed, deeds
from ....runtime.game_modules import GameModules
from ....runtime.threads import InAgent
from ....tracing.code_index import CodeIndex
from ....world.gate import gate
from ....world.ticks import ticks
from ..onlookers import with_spares
from ..player import Player
from .places import Place
from .recording import DEED, DONE, When
from .sequels import SEQUEL, SequelChecking

_IN_A_LINE = When.WITHIN, When.RAISE, When.EXIT


class DeedPlaying:
    """Lines are traced only from the last reading before a deed to the deed."""

    def __init__(self, player: Player, index: CodeIndex, control: Control, game_modules: GameModules) -> None:
        self._index = index
        self._player, self._control, self._game_modules = player, control, game_modules
        self._done: dict[int, bool] = {}
        player.each_note(DONE, lambda note: self._done.update([note]))
        self._sequels = SequelChecking(index, control, player.give_up)
        player.each_note(SEQUEL, lambda note: self._sequels.recorded.update([note]))
        self._next: dict[int, tuple[dict[str, Any], Place]] = {}  # by thread
        self._to_pass: dict[int, list[Place]] = {}  # by thread: like places that come first
        self._last_lines: dict[int, int] = {}  # by the id of a frame
        self._top: FrameType | None = None  # of the place, once it is found
        self._scratch: dict[str, object] = {}
        self._is_new_turn = True  # at the place of the deed that is on trial
        gate.callbacks[DEED] = self._perform
        gate.patcher.listen(gate.callback_is_next, self._expect)
        gate.patcher.listen(ticks.ended, self._on_tick)

    def _expect(self, name: str, data: Any) -> None:
        if name == DEED and data["when"] != When.READING:
            self._next[get_ident()] = data, Place(self._game_modules, data["place"])
            quick, repeats = data.get("turn") or (None, 0)
            self._to_pass[get_ident()] = [Place(self._game_modules, quick, is_quick=True)] * repeats
            for frame in self._game_modules.frames_from(sys._getframe()):
                self._last_lines[id(frame)] = frame.f_lineno
            self._control.observe(self, True)

    def _on_tick(self) -> None:
        self._perform_while(sys._getframe(), lambda data, _: data["when"] == When.TICK)

    def on_line(self, frame: FrameType) -> None:
        last_line = self._last_lines.get(id(frame))

        def is_due(data: dict[str, Any], place: Place) -> bool:
            if data["when"] in (When.START, When.TICK):
                return bool(data["when"] == When.START)
            if earlier := self._to_pass[get_ident()]:
                is_statement = frame.f_lasti in self._index.info(frame.f_code).entries
                if is_statement and place.has_stack(frame) and earlier[-1].has_variables(frame):
                    earlier.pop()
                return False
            if data["when"] == When.EXIT or (data["when"] == When.RAISE and last_line != place.line):
                return False
            return place.is_here(frame, None if data["when"] == When.LINE else last_line)

        if deeds.trial and (waiting := self._next.get(get_ident())) and waiting[0]["place"]:
            info, place = self._index.info(frame.f_code), waiting[1]
            is_its_statement = info.entries.get(frame.f_lasti) == info.statement_at(place.line)
            self._is_new_turn |= is_its_statement and place.has_stack(frame, place.line)
        self._perform_while(frame, is_due)
        self._last_lines[id(frame)] = frame.f_lineno

    def on_exit(self, frame: FrameType) -> None:
        self._last_lines.pop(id(frame), None)
        self._perform_while(frame, lambda data, place: data["when"] in _IN_A_LINE and place.is_here(frame))
        if top := frame.f_back:
            self._perform_while(top, lambda data, place: data["when"] == When.WITHIN and place.is_here(top))

    def _perform_while(self, top: FrameType, is_due: Callable[..., bool]) -> None:
        ident = get_ident()
        while ident in self._next and is_due(*self._next[ident]):
            data, place = self._next[ident]
            if (trial := deeds.trial) and trial.number == data["number"]:
                if self._is_new_turn or data["when"] == When.EXIT:  # else one turn fits at several events
                    self._is_new_turn = False
                    trial.fits(place.line)
                return
            self._top = top
            del self._next[ident]
            self._player.run_callback(gate.lanes[ident])
        if not self._next:
            self._last_lines.clear()

    def _perform(self, data: dict[str, Any]) -> None:
        """The player calls it: at the place, or else at the first reading past it."""
        top, self._top = self._top, None
        is_late = not top and data["when"] not in (When.READING, When.START)
        if (waiting := self._next.get(get_ident())) and waiting[0] is data:
            del self._next[get_ident()]
        if data["number"] not in self._done:
            self._player.end()
        if is_late and not data["is_a_look"]:
            self._player.give_up(f"it did not come to the place of the user's {data['kind']}")
        if not data["keeps_names"]:
            self._scratch = {}
        with InAgent():
            if self._done[data["number"]] and not is_late:
                frames = self._game_modules.frames_from(top or sys._getframe())
                line = Place(self._game_modules, data["place"]).line if data["when"] in _IN_A_LINE else None
                within = (frames[0], line) if line else None
                if data["when"] == When.EXIT and frames[1:]:
                    within = frames[1], self._index.line_of(frames[1])
                if data.get("has_sequel"):
                    self._sequels.begin(data["number"], frames, line)
                frame = None if data["frame"] is None else frames[data["frame"]]
                is_recorded = data["when"] != When.READING  # as for what it reads itself
                deed = Deed(data["kind"], data["details"], frame, self._scratch, within=within)
                deeds.before_again()
                with gate.for_user() if is_recorded else with_spares(), suppress(BaseException):
                    deeds.again[deed.kind](deed)
                deeds.after_again(deed)
            following = self._next.get(get_ident())
            if data["place"] and not (following and following[0]["keeps_names"]):
                self._scratch = {}  # they ended with their stop
            self._control.observe(self, bool(self._next))
