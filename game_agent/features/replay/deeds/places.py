"""Where in a run the user did something, in terms that a replay can find again.

The live game is not traced, so nobody knows how often a line has run. But the place lies between two
readings, and there it is the first with the same stack and the same variables.
"""

import dis
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any

from ....runtime.game_modules import GameModules
from ....world.gate import gate
from ..checking.digests import Digests

_LOOKS = (64, 8192)  # values to read: a quick look rules out most places
_QUICK_FRAMES = 8


class Place:
    def __init__(self, game_modules: GameModules, saved: Any = None, *, is_quick: bool = False) -> None:
        """A quick one reads only the locals of the innermost calls, since every step takes one."""
        self._game_modules, self._is_quick = game_modules, is_quick
        self._digests = Digests(game_modules, finds_fields=saved is None)
        if saved:
            self._stack, self._with_globals, self._looks, fields = saved
            self._digests.use_fields(fields)

    def describe(self, top: FrameType) -> list[Any]:
        """As plain data. Other threads stand anywhere in a stop, so with threads only locals count."""
        self._with_globals = not (gate.has_threads or self._is_quick)
        frames = self._frames_from(top)
        looks = [self._look(frames, values) for values in _LOOKS[: 1 + self._with_globals]]
        return [_lines_of(frames), self._with_globals, looks, self._digests.fields]

    @property
    def line(self) -> int:
        """Of a saved one's innermost call."""
        return int(self._stack[0][1])

    def is_here(self, top: FrameType, last_line: int | None = None) -> bool:
        return self.has_stack(top, last_line) and self.has_variables(top)

    def has_stack(self, top: FrameType, last_line: int | None = None) -> bool:
        """`last_line` is for a place in the middle of a line, which a replay meets just after."""
        frames = self._game_modules.frames_from(top)
        stack = _lines_of(frames)
        if stack and last_line and stack != self._stack:
            stack[0][1] = last_line
        return bool(stack == self._stack)

    def has_variables(self, top: FrameType) -> bool:
        frames = self._frames_from(top)
        return all(
            self._look(frames, values) == look for values, look in zip(_LOOKS, self._looks, strict=False)
        )

    def _frames_from(self, top: FrameType) -> list[FrameType]:
        return self._game_modules.frames_from(top)[: _QUICK_FRAMES if self._is_quick else None]

    def _look(self, frames: list[FrameType], values: int) -> int:
        digests = self._digests.of_variables(frames, 0, values, with_globals=self._with_globals)
        own = () if self._with_globals else map(_numbers_of_module, frames)
        return hash((*(digest for _, digest in digests), *own))


def _numbers_of_module(frame: FrameType) -> int:
    """Globals that a module's own lines assign, and no function does, are like locals."""
    values = map(
        frame.f_globals.get, _assigned_by(frame.f_code) if frame.f_code.co_name == "<module>" else ()
    )
    return hash(tuple([it for it in values if type(it) is int and it not in gate.idents]))


@lru_cache(8)
def _assigned_by(code: CodeType) -> list[str]:
    """Python has another instruction for a name that is declared `global` anywhere in the file."""
    return sorted({each.argval for each in dis.get_instructions(code) if each.opname == "STORE_NAME"})


def _lines_of(frames: list[FrameType]) -> list[list[Any]]:
    return [[frame.f_code.co_name, frame.f_lineno] for frame in frames]
