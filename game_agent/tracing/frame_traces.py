"""A frame's `f_trace` does nothing until its thread has a trace function. Ours must not bring it to life."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any, NamedTuple

from ..runtime.patcher import Patcher
from ..runtime.threads import running_frames

_SLOT = vars(FrameType)["f_trace"]


class _Both(NamedTuple):
    """In the slot of a frame whose `f_trace` the game has set."""

    games: Any
    ours: Any
    is_ours: Callable[[object], bool]

    def __call__(self, frame: FrameType, event: str, argument: object) -> Any:
        if self.is_ours(sys.gettrace()):
            return self.ours and self.ours(frame, event, argument)
        _SLOT.__set__(frame, self.games)
        return self.games(frame, event, argument)


class FrameTraces:
    """Gives the game an `f_trace` of its own, until it has a trace function, which would report our code."""

    def __init__(self, is_ours: Callable[[object], bool]) -> None:
        """`is_ours` tells our trace functions, a thread's or a frame's."""
        self._is_ours = is_ours
        self._patcher = Patcher()
        self._is_apart = sys.gettrace() is None
        if self._is_apart:
            self._patcher.replace(
                FrameType, "f_trace", property(self._games, self._set_games, self._set_games)
            )

    def ours(self, frame: FrameType) -> Any:
        trace = _SLOT.__get__(frame)
        return trace.ours if type(trace) is _Both else trace if self._is_ours(trace) else None

    def set_ours(self, frame: FrameType, trace: Any) -> None:
        self._set(frame, self._games(frame) if self._is_apart else None, trace)

    def give_up(self) -> None:
        if self._is_apart:
            self._is_apart = False
            self._patcher.undo()
            for frame in running_frames():
                if type(trace := _SLOT.__get__(frame)) is _Both:
                    _SLOT.__set__(frame, trace.games)

    def _games(self, frame: FrameType) -> Any:
        trace = _SLOT.__get__(frame)
        return trace.games if type(trace) is _Both else None if self._is_ours(trace) else trace

    def _set_games(self, frame: FrameType, trace: object = None) -> None:
        self._set(frame, trace, self.ours(frame))

    def _set(self, frame: FrameType, games: object, ours: object) -> None:
        _SLOT.__set__(frame, ours if games is None else _Both(games, ours, self._is_ours))
