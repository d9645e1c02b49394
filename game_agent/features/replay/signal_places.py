"""Where between two readings a signal's handler ran: as with a deed, the same stack and the same variables.

A handler runs in the middle of a line, so the stack holds each frame's expression, and a library's frames
count too if it has interrupted them. Signals may come a hundred times a second, so most get a short look.
"""

import time
from itertools import islice, takewhile
from types import FrameType
from typing import Any, NamedTuple
from zlib import crc32

from ...runtime.cpython.frame_locals import is_function_frame, read_locals
from ...runtime.cpython.stack_room import with_room
from ...runtime.errors import describe_error
from ...runtime.game_modules import GameModules
from ...runtime.threads import InAgent, is_agent_frame, stack_of
from ...tracing.entries import current_operation
from ...world.clocks import true_time
from ...world.tape import Tape
from .checking.digests import Digests, digest_of_shared_generator
from .checking.printed import Printed

_SHORT_LOOK, _LONG_LOOK = 128, 8192  # values to read
_SECONDS_BETWEEN_LONG_LOOKS = 1.0
_SHARE_OF_TIME, _MOST_DEBT_SECONDS = 0.1, 1.0
_LEAST_ADDRESS = 1 << 32
processor_time = time.thread_time  # as it is before it is a source


class SignalPlace(NamedTuple):
    line: int | None
    instruction: list[Any]
    counters: int
    library: int | None  # a digest of its frames above the game's, if there are any
    stack: list[list[Any]]  # the game's own
    looks: list[int]
    new_fields: dict[str, list[str]]


class SignalPlaces:
    def __init__(self, tape: Tape, game_modules: GameModules, printed: Printed) -> None:
        self.digests = Digests(game_modules, finds_fields=not tape.is_replay)
        self.describe = with_room(self._describe_or_give_up)
        self._tape, self._game_modules, self._printed = tape, game_modules, printed
        self._last_signal = self._last_long_look = -_SECONDS_BETWEEN_LONG_LOOKS
        self._debt = 0.0

    def has_instruction(self, place: SignalPlace, top: FrameType) -> bool:
        return _instruction_of(top) == place.instruction

    def has_state(self, place: SignalPlace, top: FrameType) -> bool:
        """From the quickest test to the slowest, because a loop comes by on every turn."""
        return (
            _counters_of(top, self._game_modules) == place.counters
            and self._library_above(top) == place.library
            and self.has_games_state(place, top)
        )

    def has_games_state(self, place: SignalPlace, top: FrameType) -> bool:
        frames = self._game_modules.frames_from(top)
        looks = zip((_SHORT_LOOK, _LONG_LOOK), place.looks, strict=False)
        return list(map(_expression_of, frames)) == place.stack and all(
            self._look(frames, values) == look for values, look in looks
        )

    def _describe_or_give_up(self, top: FrameType) -> object:
        began, now = processor_time(), true_time()
        try:
            with InAgent():
                place = self._describe(top, now)
        except Exception as error:
            self._tape.give_up(f"the place of a signal cannot be recorded ({describe_error(error)})")
            return None
        paid, self._last_signal = (now - self._last_signal) * _SHARE_OF_TIME, now
        self._debt = max(self._debt - paid, 0) + processor_time() - began
        if self._debt > _MOST_DEBT_SECONDS:
            self._tape.give_up("signals come so often that to record their places would slow the game")
        return list(place)

    def _describe(self, top: FrameType, now: float) -> SignalPlace:
        frames, sizes = self._game_modules.frames_from(top), [_SHORT_LOOK]
        if now - self._last_long_look >= _SECONDS_BETWEEN_LONG_LOOKS:
            self._last_long_look = now
            self.digests.look_for_new_fields()
            sizes.append(_LONG_LOOK)
        return SignalPlace(
            top.f_lineno,
            _instruction_of(top),
            _counters_of(top, self._game_modules),
            self._library_above(top),
            list(map(_expression_of, frames)),
            [self._look(frames, values) for values in sizes],
            self.digests.take_new_fields(),
        )

    def _library_above(self, top: FrameType) -> int | None:
        """Without their variables: a library's handles and timeouts are others in a replay."""
        is_games = self._game_modules.has_namespace
        above = takewhile(lambda frame: not is_games(frame.f_globals), stack_of(top))
        if not (frames := [frame for frame in above if not is_agent_frame(frame)]):
            return None
        return crc32(ascii(list(map(_expression_of, frames))).encode())

    def _look(self, frames: list[FrameType], values: int) -> int:
        """With the globals even if another thread is changing them: to depart is better than to guess."""
        digests = [it for _, it in self.digests.of_variables(frames, 0, values)]
        return hash((*digests, self._printed.digest, digest_of_shared_generator()))


def _expression_of(frame: FrameType) -> list[Any]:
    """Not its offset, which a breakpoint moves."""
    code = frame.f_code
    return [code.co_name, *next(islice(code.co_positions(), frame.f_lasti // 2, None))]


def _instruction_of(frame: FrameType) -> list[Any]:
    """3.11 has two for a call, and either may make it."""
    return [*_expression_of(frame), current_operation(frame).removeprefix("PRE")]


def _counters_of(frame: FrameType, game_modules: GameModules) -> int:
    """A digest of the integers that this frame's code names."""
    values = list(read_locals(frame).values()) if is_function_frame(frame) else []
    if game_modules.has_namespace(frame.f_globals):
        values += map(frame.f_globals.get, frame.f_code.co_names)
    return hash(tuple([it for it in values if type(it) is int and it < _LEAST_ADDRESS]))
