"""On whose behalf a function is called, as the stack shows it."""

import sys
from collections.abc import Callable
from enum import Enum, auto
from types import FrameType
from typing import Any

from ..runtime import faults

_OURS = tuple(
    f"hitstop.{name}" for name in ("game_agent", "protocol", "recording", "breakpoints", "_libraries")
)
_IMPORTERS = ("importlib._bootstrap", "importlib._bootstrap_external", "zipimport")
_PASS_ON = ("call_original", "as_game")  # in `faults`: they make a call that is their own caller's
_GATE = (
    *(f"{__package__}.{name}" for name in ("gate", "arguments")),
    *(f"{__package__}.sources.files.{name}" for name in ("savers", "sql_failures")),
    *(f"hitstop.game_agent.features.replay.checking.{name}" for name in ("printed", "written")),
)
# What these call, they call for the user, whatever frame or object that is about.
_FOR_THE_USER = tuple(
    f"hitstop.game_agent.{name}"
    for name in ("inspection.evaluate", "inspection.guarded_repr", "inspection.values", "engines.views")
)
_MOST_NAMES = 10_000


class Caller(Enum):
    GAME = auto()  # or a library that it has called
    AGENT = auto()  # or the import system, whose work depends on what is cached
    LIBRARY = auto()
    IMPORTER = auto()


_GAME, _AGENT, _LIBRARY = Caller.GAME, Caller.AGENT, Caller.LIBRARY


class Callers:
    def __init__(self, is_games: Callable[[dict[str, Any]], bool]) -> None:
        self.is_games = is_games
        self._by_module: dict[object, Caller] = {}
        self._of_onlookers: Callers | None = None

    def behind_onlooker(self, frame: FrameType | None) -> Caller | str:
        """As `behind`, but what we evaluate or preview for the user counts as the game's."""
        if not self._of_onlookers:
            self._of_onlookers = Callers(self.is_games)
            self._of_onlookers._by_module.update(dict.fromkeys(_FOR_THE_USER, _GAME))
        return self._of_onlookers.behind(frame)

    def behind(self, frame: FrameType | None) -> Caller | str:
        """GAME, AGENT, or the name of the library that is being imported."""
        library, passes_on = None, False
        while frame:
            name = frame.f_globals.get("__name__")  # reading `f_code` would be an audit event
            caller = self._by_module.get(name) or self._classify(name, frame.f_globals)
            if caller is _GAME:
                break
            if caller is _LIBRARY:
                library, passes_on = name, False
            elif caller is not _AGENT:
                return _AGENT if library is None else str(library)
            elif not passes_on and name not in _GATE:  # one function may be several sources
                if name != faults.__name__ or frame.f_code.co_name not in _PASS_ON:
                    return _AGENT
                passes_on = True
            frame = frame.f_back
        return _GAME

    def _classify(self, name: object, namespace: dict[str, Any]) -> Caller:
        if str(name).startswith(_OURS):
            caller = _AGENT
        elif name in _IMPORTERS:
            caller = Caller.IMPORTER
        else:
            caller = _GAME if self.is_games(namespace) else _LIBRARY
        is_borrowed = name == "__main__" and caller is _LIBRARY  # through `runpy`, from the game's script
        if len(self._by_module) < _MOST_NAMES and not is_borrowed:
            self._by_module[name] = caller
        return caller


def caller_past_gate(depth: int) -> FrameType | None:
    """As `sys._getframe(depth)`, for a stand-in that the gate may have been put in front of."""
    frame: FrameType | None = sys._getframe(depth).f_back
    while frame and frame.f_globals.get("__name__") in _GATE:
        frame = frame.f_back
    return frame
