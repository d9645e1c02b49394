"""Writes down what the user does to a live game, with the place at which it was done."""

import itertools
import sys
from collections.abc import Callable
from enum import StrEnum
from threading import get_ident, main_thread
from types import FrameType
from typing import Any, NamedTuple

from .....protocol.messages.past import UNSURE_NOTE
from ....control.control import Control
from ....control.deeds import Deed, deeds
from ....control.stop import Stop
from ....runtime.game_modules import GameModules
from ....runtime.threads import Interrupted, game_frames, stack_of
from ....world.gate import gate
from ....world.tape import Lane, Tape
from ....world.ticks import ticks
from ..checking.checks import Checks
from .places import Place
from .sequels import SequelRecording

DEED = "a deed of the user's"  # the name of its entry
DONE = (
    "deed"  # the name of a note: [its number, whether a replay is to do it]. Without one the run ends there.
)
READINGS = "deed's readings"  # the name of a note: [its number, how many of the entries after it are its own]


class When(StrEnum):
    START = "start"  # before the game's first line
    LINE = "line"  # at the start of one
    WITHIN = "within"  # in the middle of one
    RAISE = "raise"  # as an error reaches one
    EXIT = "exit"  # as a call ends
    TICK = "tick"  # at its end
    READING = "reading"  # while the thread waited in one


class DeedPlace(NamedTuple):
    """What a stop knows of its place."""

    within: When = When.WITHIN  # if it is not at a line's start
    repeats: Any = None  # a quick clue, and how many like stops have come since the last reading or deed
    is_sure: bool = False  # the game has passed no like place without a stop


class DeedRecording:
    def __init__(
        self,
        tape: Tape,
        control: Control,
        game_modules: GameModules,
        checks: Checks,
        sequels: SequelRecording,
        turn: Callable[[Lane], DeedPlace],
    ) -> None:
        self._sequels, self._turn = sequels, turn
        self._tape, self._control, self._game_modules, self._checks = tape, control, game_modules, checks
        self.unsure: list[tuple[int, int]] = []  # as noted
        self._last_unsure: object = None  # its stop
        self._numbers = itertools.count()
        self._scratch: object = None  # what the last deed's names belonged to
        gate.patcher.replace(deeds, "do", self._do)

    def _do(self, deed: Deed, work: Callable[[], Any]) -> Any:
        stop = self._control.stop
        if stop and stop.error and stop.error.uncaught and stop.thread == main_thread().ident:
            self._checks.is_off = True
            return work()
        thread = get_ident() if get_ident() in gate.lanes else self._thread_of(deed.frame)
        lane, frames = gate.lanes.get(thread), self._game_modules.frames_from(game_frames().get(thread))
        when = lane and self._when(lane, thread)
        lacks_entity = deed.has_addresses and when is When.READING  # there its search is not recorded
        if not (lane and when) or (deed.frame and deed.frame not in frames) or lacks_entity:
            if not deed.is_a_look:
                self._tape.give_up(
                    "it cannot replay a change that was made inside a library or a native call"
                )
            return work()
        number, owner = next(self._numbers), stop and stop.over
        has_place, turn = when in (When.LINE, When.WITHIN), self._turn(lane)
        has_sequel = has_place and not (turn.is_sure or deed.is_a_look)
        data = {
            "number": number,
            "kind": deed.kind,
            "details": deed.details,
            "is_a_look": deed.is_a_look,
            "when": (turn.within if when is When.WITHIN else when).value,
            "place": Place(self._game_modules).describe(frames[0]) if has_place else None,
            "turn": turn.repeats,
            "has_sequel": has_sequel,
            "frame": frames.index(deed.frame) if deed.frame else None,
            "keeps_names": owner == self._scratch,
        }
        self._scratch = owner
        if deed.is_typed:
            self._tape.note("holds", "what was typed at the debugger's prompt")
        if deed.kind == "jump":
            self._sequels.note_jump()
        self._tape.write_call(lane, DEED, [False, data])
        if has_sequel and not (stop and stop.thread == thread and owner is self._last_unsure):
            self._last_unsure = owner if stop and stop.thread == thread else None
            self.unsure.append((number, ticks.count))
            self._tape.note(UNSURE_NOTE, [number, ticks.count])
        if has_sequel:
            self._sequels.begin(number, frames, frames[0].f_lineno if when is When.WITHIN else None)
        return self._run(deed, number, lane, work)

    def _run(self, deed: Deed, number: int, lane: Lane, work: Callable[[], Any]) -> Any:
        is_whole, before = True, lane.users_readings
        try:
            with gate.for_user():
                return work()
        except BaseException as error:
            is_whole = not isinstance(error, Interrupted) and str(error) != "cancelled"
            raise
        finally:
            if lane.users_readings > before:
                self._tape.note(READINGS, [number, lane.users_readings - before])
            if is_whole or deed.is_a_look:
                self._tape.note(DONE, [number, is_whole])
            else:
                self._tape.give_up("it cannot replay a statement that was cancelled")

    def _thread_of(self, frame: FrameType | None) -> int:
        """For a deed that a thread of ours does, because the game's own is stuck in a call."""
        holders = (thread for thread, top in game_frames().items() if frame in stack_of(top))
        return next(holders, ticks.thread or main_thread().ident or 0)

    def _when(self, lane: Lane, thread: int) -> When | None:
        stop = self._control.stop
        if stop and stop.is_hold:
            return When.START
        if lane.is_inside:
            return When.READING
        if thread != get_ident() or not self._game_modules.frames_from(sys._getframe()):
            return None
        if lane.is_aside:
            return When.TICK if _is_called_by(type(ticks).end_tick) else None
        return When.LINE if not stop or thread != stop.thread or self._is_at_own_line(stop) else When.WITHIN

    def _is_at_own_line(self, stop: Stop) -> bool:
        return stop.at_line and self._game_modules.has_namespace(stop.stack[0][0].f_globals)


def _is_called_by(function: Callable[..., object]) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not function.__code__:
        frame = frame.f_back
    return frame is not None
