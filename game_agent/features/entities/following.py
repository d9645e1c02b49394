"""Follows what each frame draws, for as long as `boxes` or a `pick` needs that."""

from collections.abc import Iterator
from typing import Any

from ...engines.base import Engine
from ...engines.drawing import Drawing, Stroke
from ...engines.registry import Engines
from ...runtime.faults import safely
from ...runtime.patcher import Patcher
from ...runtime.threads import InAgent
from .finding import Finder, flatten


class Following:
    def __init__(self, engines: Engines, finder: Finder) -> None:
        self._engines, self._finder = engines, finder
        self._patcher = Patcher()
        self._drawings: dict[int, Drawing | None] = {}  # by identity, since a hash may be the recording's
        self._patcher.listen(engines.engine_installed, self._follow)
        for engine in engines.installed:
            self._follow(engine)

    def _follow(self, engine: Engine) -> None:
        self._drawings[id(engine)] = safely(engine.follow_drawing, self._patcher)

    @property
    def _each(self) -> Iterator[Drawing]:
        return filter(None, (self._drawings.get(id(each)) for each in self._engines.outermost()))

    def strokes(self) -> list[Stroke]:
        """Of the frame so far. They hold entities, so let go of them at once."""
        with InAgent():
            entities = {id(each): each for each in all_entities(self._finder)}
            return [stroke for drawing in self._each for stroke in safely(drawing.strokes, entities) or ()]

    def limits(self) -> list[str]:
        """Why some may be missing from the last `strokes`."""
        if not any(self._each):
            return ["this game's engine does not tell where it draws"]
        return sorted(limit for drawing in self._each for limit in drawing.limits)

    def next_frame(self) -> None:
        for drawing in self._each:
            safely(drawing.clear)

    def end(self) -> None:
        self._patcher.undo()
        self.next_frame()


def all_entities(finder: Finder) -> list[Any]:
    return [each for group in flatten(safely(finder.groups) or []) for each in group.members]
