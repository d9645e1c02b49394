"""A game's on-screen log, now and at each of its recent ticks."""

from collections import deque

from ...protocol.messages.logs import HUD_HISTORY_TICKS, HudChanges, HudRow
from ..model.debugger import Debugger
from ..model.events import Changed
from ..model.game import Game
from ..model.topics import Topic


class HudHistory:
    def __init__(self) -> None:
        self._changes: deque[tuple[int, list[HudRow]]] = deque(maxlen=HUD_HISTORY_TICKS + 1)

    @property
    def rows(self) -> list[HudRow]:
        return self._changes[-1][1] if self._changes else []

    def rows_at(self, tick: int) -> list[HudRow]:
        """As that tick ended."""
        return next((rows for since, rows in reversed(self._changes) if since <= tick), [])

    def add(self, tick: int, rows: list[HudRow]) -> None:
        if self._changes and self._changes[-1][0] == tick:
            self._changes.pop()
        self._changes.append((tick, rows))


def install(debugger: Debugger) -> None:
    def on_changes(game: Game, message: HudChanges) -> None:
        for tick, rows in message.changes:
            game.state(HudHistory).add(tick, rows)
        debugger.emit(Changed(Topic.HUD))

    debugger.handle(HudChanges, on_changes)
