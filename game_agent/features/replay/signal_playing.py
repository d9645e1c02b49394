"""Runs a signal's handler at its recorded place between two readings.

From the reading before it, a signal of our own is always pending. So Python itself offers each place at which
it could run a handler, and an error of the game's handler is raised at the very instruction.
"""

import _signal  # type: ignore[import-not-found]
import _thread
import sys
from threading import get_ident
from types import CodeType, FrameType
from typing import Any, cast

from ...runtime.signal_steps import can_step
from ...runtime.threads import InAgent
from ...world.gate import gate
from ...world.signals import SearchingHandler
from ...world.sources.signals import PLACED, is_games_turn, run_handler
from .player import Player
from .signal_places import SignalPlace, SignalPlaces, processor_time

# One that a game has no use for: on Linux, macOS and Windows.
_OWN_SIGNAL = next(getattr(_signal, it) for it in ("SIGRTMAX", "SIGEMT", "SIGABRT") if hasattr(_signal, it))
_MOST_SECONDS = 30  # the search is about a hundred times slower than the game


class SignalPlaying(SearchingHandler):
    def __init__(self, places: SignalPlaces) -> None:
        self._player, self._places = cast(Player, gate.tape), places
        self._place: SignalPlace | None = None  # that is being looked for
        self._fits: dict[tuple[int, int], tuple[bool, CodeType]] = {}  # by the id of the code, and an offset
        self._is_found = self._has_waited = False
        self._deadline = 0.0
        gate.callbacks[PLACED] = self._perform
        gate.patcher.listen(gate.callback_is_next, self._expect)

    def _expect(self, name: str, data: Any) -> None:
        if name == PLACED:
            self._place = SignalPlace(*data[1])
            self._places.digests.use_fields(self._place.new_fields)
            self._fits, self._has_waited = {}, not gate.has_threads
            self._deadline = processor_time() + _MOST_SECONDS
            _signal.signal(_OWN_SIGNAL, self)
            gate.unrecorded(_thread.interrupt_main, _OWN_SIGNAL)

    def handle(self, number: int, frame: FrameType | None) -> bool:
        place = self._place
        if place and frame and frame.f_lineno == place.line and self._is_here(place, frame):
            self._place, self._is_found = None, True
            self._player.run_callback(gate.lanes[get_ident()])
        return self._place is not None and can_step()

    def _is_here(self, place: SignalPlace, frame: FrameType) -> bool:
        code = frame.f_code
        if (key := (id(code), frame.f_lasti)) not in self._fits:
            self._fits[key] = self._places.has_instruction(place, frame), code
        if not (self._fits[key][0] and is_games_turn(frame)):
            return False
        if not self._has_waited:
            self._has_waited = True
            self._player.let_others_catch_up(gate.lanes[get_ident()])
        with InAgent():
            if self._places.has_state(place, frame):
                return True
        if processor_time() > self._deadline:
            self._place = None
            self._player.give_up(f"it has looked for {_MOST_SECONDS} s for the place at which a signal came")
        return False

    def _perform(self, data: list[Any]) -> None:
        """The player calls it: at the place, or else at the first reading past it."""
        is_found, self._is_found = self._is_found, False
        if not is_found and not self._is_as_good(place := SignalPlace(*data[1])):
            self._place = None
            where = f"line {place.line} in {place.instruction[0]}"
            self._player.give_up(f"it did not come to the place of signal {data[0]}, which was {where}")
        run_handler(data[0])

    def _is_as_good(self, place: SignalPlace) -> bool:
        """A library may take another way in a replay, as for a hidden window, while the game stands still."""
        with InAgent():
            return place.library is not None and self._places.has_games_state(place, sys._getframe())
