"""What a frame has drawn, and where: the way from the screen to the code."""

import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any, NamedTuple

from ..runtime.game_modules import GameModules
from ..runtime.threads import is_agent_frame

Box = tuple[float, float, float, float]  # least x, least y, width, height
Line = tuple[str, str, int]  # function, file and line


class Stroke(NamedTuple):
    """One thing that was drawn. Its box is in window pixels from the top left."""

    box: Box
    line: Line | None = None  # of the game's, if a call drew it
    entity: Any = None
    to_window: Callable[[Box], Box | None] | None = None  # for a box in the entity's own coordinates
    opacity_at: Callable[[float, float], float] | None = None  # 0 to 1; None if only its box is known
    candidates: Sequence[Any] = ()  # the entities that it may be for, if that is not known


class Drawing:
    """An engine's record of one frame. Keep no entity in it, or that would outlive a plain run's."""

    limits: frozenset[str] = frozenset()  # each tells the user of something that it has not followed

    def strokes(self, entities: dict[int, Any]) -> list[Stroke]:
        """Of the frame so far, with the lowest first. `entities` has each by its `id`."""
        raise NotImplementedError

    def clear(self) -> None:
        """The next frame begins."""


def calling_frame() -> FrameType:
    """For a wrapper: the innermost that is not Hitstop's."""
    frame = sys._getframe()
    while frame.f_back and is_agent_frame(frame):
        frame = frame.f_back
    return frame


def game_line(game_modules: GameModules, frame: FrameType | None) -> Line | None:
    """The innermost of the game's own that led to this frame."""
    while frame and not game_modules.has_namespace(frame.f_globals):
        frame = frame.f_back
    return ((code := frame.f_code).co_qualname, code.co_filename, frame.f_lineno) if frame else None


def box_around(points: Sequence[Sequence[float]]) -> Box:
    xs, ys = [each[0] for each in points], [each[1] for each in points]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def overlap(one: Box, other: Box) -> Box | None:
    (x, y, width, height), (left, top, across, down) = one, other
    if left <= x < x + width <= left + across and top <= y < y + height <= top + down:
        return one
    right, bottom = min(x + width, left + across), min(y + height, top + down)
    left, top = max(x, left), max(y, top)
    return (left, top, right - left, bottom - top) if right > left and bottom > top else None
