"""Notices when the collector changes a weak set or dict of the game's, which a replay does at other times."""

import gc
import sys
import weakref
from functools import partial
from types import CodeType, FrameType
from typing import Any

from ...runtime.faults import attempt
from ...runtime.game_modules import GameModules
from ...runtime.hooks import Hook
from ...runtime.threads import is_agent_frame
from ...world.gate import gate
from ...world.source import Call

WEAK_NOTE = "weak container"
_KINDS = weakref.WeakSet, weakref.WeakValueDictionary, weakref.WeakKeyDictionary
_MOST_PLACES, _MOST_OF_A_PLACE = 16, 8


class WeakContainers:
    def __init__(self, game_modules: GameModules) -> None:
        self.changed: Hook[[str]] = Hook()  # within the collection, once for each place where they are made
        self.watched: dict[str, list[weakref.ref[Any]]] = {}  # by that place
        self._game_modules = game_modules
        self._unpatched = {kind.__name__: kind for kind in _KINDS}
        self._told: set[str] = set()
        self._is_asked_for = False
        self._sizes: list[tuple[str, weakref.ref[Any], int | None]] = []

    def on_loading(self, codes: list[CodeType], names: set[str]) -> None:
        for name in names.intersection(self._unpatched):
            if len(self._unpatched) == len(_KINDS):
                gate.patcher.wrap(gc, "collect", self._collect)
            gate.patcher.wrap(self._unpatched.pop(name), "__init__", partial(self._on_making, name))

    def on_collection(self, phase: str) -> None:
        sizes, self._sizes = self._sizes, []
        if phase == "start" and not self._is_asked_for:
            watched = list(self.watched.items())
            self._sizes = [(place, it, attempt(_size, it)) for place, each in watched for it in each]
        for place, container, size in sizes:
            if size and attempt(_size, container) not in (None, size) and self.watched.pop(place, None):
                self._told.add(place)
                self.changed(place)

    def _collect(self, plain: Call, /, *args: Any, **kwargs: Any) -> Any:
        """A full collection that the game asks for takes the same in a replay."""
        self._is_asked_for = not (args or kwargs)
        try:
            return plain(*args, **kwargs)
        finally:
            self._is_asked_for = False

    def _on_making(self, kind: str, plain: Call, container: Any, /, *args: Any, **kwargs: Any) -> None:
        plain(container, *args, **kwargs)
        frame: FrameType | None = sys._getframe()
        while frame and is_agent_frame(frame):
            frame = frame.f_back
        if frame and self._game_modules.has_namespace(frame.f_globals):
            file = self._game_modules.project.short_name(frame.f_code.co_filename)
            place = f"the {kind} from {file}:{frame.f_lineno}"
            if place not in self._told and (place in self.watched or len(self.watched) < _MOST_PLACES):
                alive = [it for it in self.watched.get(place, ()) if it() is not None]
                self.watched[place] = [*alive, weakref.ref(container)][:_MOST_OF_A_PLACE]


def _size(reference: weakref.ref[Any]) -> int | None:
    """Its own `__len__` may change it. While it is looped over, it only notes what has gone."""
    if (container := reference()) is None:
        return None
    return len(container.data) - len(getattr(container, "_pending_removals", ()))
