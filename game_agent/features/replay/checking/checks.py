"""What a replay compares at a tick's end: the game's variables, `random`, its output and files, the picture.

A check takes as long as hundreds of the game's own calls, so the live game spends a fixed share of its time
on them. Each looks at other items of a long list, and at other rows of the picture.
"""

import os
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple
from zlib import crc32

from ....engines.registry import engines
from ....runtime.faults import safely
from ....runtime.game_modules import GameModules
from ....runtime.limits import explain
from ....world.clocks import true_time
from ....world.gate import gate
from ....world.ticks import ticks
from .digests import CONSTANTS, Digests, digest_of_shared_generator
from .printed import Printed
from .saved import check_saves
from .written import Written

VARIABLE = "HITSTOP_CHECKS"  # "all" checks every tick and every pixel, whatever it costs
_SHARE_OF_TIME = 0.005
_FIRST_SECONDS = 0.05  # to spend at once, so that a short run of a small game has every tick checked
_CHEAP_SECONDS, _SURCHARGE = 0.0002, 5  # a dearer check shows in the frame rate, so it uses those up faster
_SECONDS_BETWEEN = 0.1  # after those, to keep the file small
_VALUES, _LAST_VALUES = 256, 4096
_PIXELS = 50_000
_TURNS = 240  # after which they repeat
TURNS_BETWEEN_SEARCHES = 30
_MOST_NAMED = 3
_SPARSE_TURNS, _NEAR_TICKS = 7, 24
_processor_time = time.thread_time if sys.platform != "win32" else true_time  # there it is too coarse

_LOST_PIXELS = (
    "after the window's resize the recorded game showed leftover memory, which a replay shows as black; "
    "pictures are not compared until the game has drawn over it"
)


class Check(NamedTuple):
    turn: int
    values: int  # how many to read
    parts: int  # of the picture, of which `turn` picks one
    picture: int | None
    variables: bytes
    new_fields: dict[str, list[str]]
    files: Any = ()
    steering: int | None = None  # see `digest_of_steering`


class Checks:
    def __init__(self, game_modules: GameModules, is_replay: bool, next_recorded: Callable[[], Any]) -> None:
        """In a replay, `next_recorded` gives the check of the tick that is under way."""
        self.is_off = False  # the user has changed a game that was ending, which no replay does
        self._game_modules, self._is_replay, self._next_recorded = game_modules, is_replay, next_recorded
        self._digests = Digests(game_modules, finds_fields=not is_replay)
        self.bulk = self._digests.bulk
        self.printed = Printed(game_modules)
        self._written = Written(game_modules)
        self._checks_all = engines.services.checks_every_pixel = os.environ.get(VARIABLE) == "all"
        self._turn = self._sparse_until = 0
        self._first_seconds = _FIRST_SECONDS
        self._due = 0.0
        self._plan: tuple[int, int] | None = None  # the tick for which it was made, and its parts or 0
        self._began: float | None = None
        self._last_good: int | None = None
        self._matched_at: dict[int, int] = {}  # by part of the picture, a tick

    def start(self) -> None:
        self.printed.listen()
        self._written.listen()
        check_saves(self._game_modules)

    def thin_out(self, checked_to: int, goal: int) -> None:
        """Another replay has passed every check up to that tick, so a few will do until the goal is near."""
        self._sparse_until = min(checked_to, goal - _NEAR_TICKS)

    def picture_due(self) -> tuple[int, int] | None:
        """For an engine that has to read its picture before the tick has ended."""
        if self._is_replay:
            turn, _, parts, *_ = self._next_recorded() or (0, 0, 0)
            parts = 0 if self._is_left_out(turn, ticks.count + 1) else parts
        else:
            turn, parts = self._turn, self._parts_due()
            self._plan = ticks.count + 1, parts
            self._began = _processor_time() if parts else None  # reading the picture is part of its cost
        return (turn % parts, parts) if parts else None

    def parts_of_this_tick(self) -> int:
        """At its end. 0 if no check is due."""
        return self._plan[1] if self._plan and self._plan[0] == ticks.count else self._parts_due()

    def take(self, parts: int) -> object:
        """Plain data, or None. The last check has no picture, and so no `parts`."""
        if self.is_off or not gate.is_quiet:
            return None
        began, turn, digests = self._began or _processor_time(), self._turn, self._digests
        self._began = None
        self._turn = (turn + 1) % _TURNS
        if turn % TURNS_BETWEEN_SEARCHES == 0:
            digests.look_for_new_fields()
        values = _VALUES if parts else _LAST_VALUES
        picture, variables = _digest_of_picture(turn, parts), self._variables(turn, values)
        packed, steering = _packed(variables), digest_of_steering(variables[:-1])
        files = self._written.take()
        took = _processor_time() - began
        self._first_seconds -= took if took < _CHEAP_SECONDS else took * _SURCHARGE
        if self._first_seconds < 0 and not self._checks_all:
            self._due = true_time() + max(took / _SHARE_OF_TIME, _SECONDS_BETWEEN)
        return list(Check(turn, values, parts, picture, packed, digests.take_new_fields(), files, steering))

    def compare(self, recorded: Any, is_comparable: bool) -> str:
        """What differs, if anything."""
        check = Check(*recorded)
        self._digests.use_fields(check.new_fields)
        if not is_comparable or self._is_left_out(check.turn, ticks.count):
            return ""
        if not (what := self._difference(check)):
            self._last_good = ticks.count
        elif self._last_good is not None and self._last_good < ticks.count - 1:
            what += f" (the last good check was at tick {self._last_good})"
        return what

    def _is_left_out(self, turn: int, tick: int) -> bool:
        return tick < self._sparse_until and turn % _SPARSE_TURNS != 1

    def _difference(self, check: Check) -> str:
        variables = self._variables(check.turn, check.values)
        if len(now := _packed(variables)) != len(check.variables):
            return "the game has other variables than the recorded run had"
        if now != check.variables:
            pairs = zip(variables, now, check.variables, strict=False)
            names = [name for (name, _), one, other in pairs if one != other][:_MOST_NAMED]
            return f"{', '.join(names) or 'a variable'} differ{'s' * (len(names) < 2)} from the recorded run"
        if path := self._written.difference(check.files):
            name = self._game_modules.project.short_name(path)
            return f"what it has written to {name} differs from the recorded run"
        if check.picture is not None and self._picture_differs(check):
            return "the picture differs from the recorded run"
        return ""

    def _picture_differs(self, check: Check) -> bool:
        if _digest_of_picture(check.turn, check.parts) in (None, check.picture):
            self._matched_at[check.turn % check.parts] = ticks.count
            return False
        lost_at = engines.services.pixels_lost_at
        if lost_at is None or all(self._matched_at.get(part, 0) > lost_at for part in range(check.parts)):
            return True
        explain(_LOST_PIXELS)
        return False

    def _parts_due(self) -> int:
        if true_time() < self._due:
            return 0
        width, height = engines.services.size
        return 1 if self._checks_all else max(width * height // _PIXELS, 1)

    def _variables(self, turn: int, values: int) -> list[tuple[str, int]]:
        frames = self._game_modules.frames_from(sys._getframe())
        digests = self._digests.of_variables(frames, turn, values)
        return [
            *digests,
            ("the state of `random`", digest_of_shared_generator()),
            (self.printed.name, self.printed.digest),
        ]


def _digest_of_picture(turn: int, parts: int) -> int | None:
    digest = None
    for engine in engines.installed if parts else ():
        if (pixels := safely(engine.picture, turn % parts, parts)) is not None:
            digest = crc32(pixels, digest or 0)
    return digest


def digest_of_steering(digests: list[tuple[str, int]]) -> int:
    """For a retry, whose edit may change constants and what is printed. It takes no name, and 24 bits."""
    return crc32(ascii([it for name, it in digests if not name.endswith(CONSTANTS)]).encode()) >> 8


def _packed(digests: list[tuple[str, int]]) -> bytes:
    """A byte for each, which tells which one differs, and three for all, which tell that one does."""
    whole = crc32(ascii([digest for _, digest in digests]).encode())
    return bytes(digest & 0xFF for _, digest in digests) + whole.to_bytes(4)[:3]
