"""The live tree of the game's entities."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from ....protocol.messages.ticks import ENTITY_PAGE_SIZE, EntityRow, RequestEntities, SendEntities
from ...commands.entities import NO_ENTITIES, describe, limit_marks
from ...errors import CommandError
from ...model.events import Changed, Event, Stopped
from ...model.game import Game, Phase
from ...model.topics import Topic
from ...model.viewpoint import Viewpoint
from ..keys import key
from ..lines import Line, note
from ..listing import ListPane
from ..pane_base import Place
from ..ui import Ui

_REFRESH_SECONDS = 0.5
_Path = tuple[str, ...]


@dataclass(frozen=True)
class _Row:
    path: _Path
    entity: EntityRow
    is_rest: bool = False  # it stands for the children that have not been asked for


class EntitiesPane(ListPane):
    title = "Entities"
    place = Place.SIDE
    order = 70

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._rows: list[_Row] = []
        self._game: Game | None = None  # whose they are
        self._pages: dict[_Path, int] = {(): 1}  # of each open group
        self._filter = ""
        self._is_stale = asyncio.Event()

    def on_event(self, event: Event) -> None:
        if isinstance(event, Stopped) or event == Changed(Topic.VALUES):
            self._is_stale.set()
        elif event == Changed(Topic.GAMES) and self._game is not self.debugger.current:
            self._rows = []

    async def watch(self, game: Game) -> None:
        self._game = game
        while True:
            self._is_stale.clear()
            chosen, self._rows = self._chosen, await self._read(game, ())
            paths = [row.path for row in self._rows]
            self.cursor = paths.index(chosen.path) if chosen and chosen.path in paths else self.cursor
            self.ui.redraw()
            while not self._is_stale.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._is_stale.wait(), _REFRESH_SECONDS)
                if game.phase is Phase.RUNNING:
                    break

    async def _read(self, game: Game, path: _Path) -> list[_Row]:
        rows, marks, total, count = [], [], 0, 0
        for page in range(self._pages.get(path, 0)):
            try:
                request = RequestEntities(list(path), page * ENTITY_PAGE_SIZE, filter=self._filter)
                reply = await game.ask(request, SendEntities)
            except CommandError:
                if not path:
                    raise
                break  # the group has gone since
            marks = [] if path else limit_marks(reply)
            total, count = reply.total, count + len(reply.rows)
            for entity in reply.rows:
                rows += [_Row((*path, entity.key), entity), *await self._read(game, (*path, entity.key))]
        rest = _Row((*path, ""), EntityRow("", f"… {total - count:,} more"), is_rest=True)
        return rows + [rest] * (total > count) + [_Row((), EntityRow("", it), is_rest=True) for it in marks]

    @property
    def _chosen(self) -> _Row | None:
        return self._rows[self.cursor] if self.cursor < len(self._rows) else None

    def caption(self) -> Line:
        is_rewound = self.debugger.state(Viewpoint).tick is not None
        filtered = [("class:warning", f"with {self._filter!r} ")] if self._filter else []
        return [("class:dim", "now, no snapshot ")] * is_rewound + filtered + super().caption()

    def count(self) -> int:
        return len(self._rows)

    def draw(self) -> list[Line]:
        return super().draw() or note("no entity matches" if self._filter else NO_ENTITIES, self.width)

    def draw_row(self, index: int) -> Line:
        row = self._rows[index]
        is_group = row.entity.count is not None
        sign = " " if not is_group else "▾" if row.path in self._pages else "▸"
        style = "class:dim" if row.is_rest else "class:name" if is_group else ""
        indent = "  " * (len(row.path) - 1)
        return [
            ("class:dim", f"{indent}{sign} "),
            (style, row.entity.name),
            ("class:dim", f" {describe(row.entity)}"),
        ]

    def on_click(self, x: int, y: int) -> None:
        if self.top + y < self.count():
            super().on_click(x, y)
            self.choose()

    @key("enter", "space", hint="open")
    def choose(self) -> None:
        """Open or close a group, or inspect an entity."""
        if not (row := self._chosen):
            return
        if row.is_rest and row.path[:-1] in self._pages:
            self._pages[row.path[:-1]] += 1
        elif row.entity.count is None:
            self.inspect()
        elif not self._pages.pop(row.path, None):
            self._pages[row.path] = 1
        self._is_stale.set()

    @key("right")
    def unfold(self) -> None:
        """Open this group."""
        if (row := self._chosen) and row.entity.count is not None and row.path not in self._pages:
            self.choose()

    @key("left")
    def fold(self) -> None:
        """Close this group, or the one that this is in."""
        if row := self._chosen:
            path = row.path if row.path in self._pages else row.path[:-1]
            if path:
                self.cursor = [each.path for each in self._rows].index(path)
                self._pages.pop(path, None)
                self._is_stale.set()

    @key("/", hint="filter")
    def filter(self) -> None:
        """Show only the entities whose class, name or group holds some text."""

        def apply(text: str) -> None:
            self._filter, self.cursor = text.strip(), 0
            self._is_stale.set()

        self.ui.ask("filter", apply, self._filter, on_change=apply, on_cancel=lambda: apply(""))

    @key("i", hint="inspect")
    def inspect(self) -> None:
        """Open it in the tree of variables."""
        if (row := self._chosen) and row.entity.expression:
            self.ui.inspect(row.entity.expression, row.entity.name)
