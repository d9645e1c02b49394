"""The tree on the screen, kept up with the game. The stack pane adds the keys."""

import asyncio

from ..model.events import Changed, Event, Running, Stopped
from ..model.game import Game, Phase
from ..model.topics import Topic
from .lines import Line, note
from .listing import ListPane
from .tree import Pin, Row, RowKind, RowPath, Tree
from .tree_rows import draw_tree_row
from .ui import OpenValue, Ui

_LIVE_SECONDS = 0.5
_PATIENCE_SECONDS = 0.1  # after that, the tree shows with gaps for what has not come


class TreeView(ListPane):
    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._tree = Tree()
        self._rows: list[Row] = []
        self._stop = 0  # that the rows belong to
        self._chosen: RowPath | None = None
        self._left_at: tuple[RowPath, int] | None = None  # the cursor and the top, while the game runs
        self._sought: RowPath | None = None  # where the cursor goes once the rows are there
        self._building: asyncio.Task[object] | asyncio.TimerHandle | None = None

    # Keeping up.

    def on_event(self, event: Event) -> None:
        topic = event.topic if isinstance(event, Changed) else None
        if isinstance(event, OpenValue):
            self._pin(Pin(event.expression, event.title, self.debugger.current if event.is_live else None))
        elif isinstance(event, Stopped | Running) and event.game is not self.debugger.current:
            return
        elif isinstance(event, Stopped | Running) or topic in (Topic.SELECTION, Topic.VALUES, Topic.GAMES):
            if isinstance(event, Stopped):
                self._tree.reset_changes()
            if topic != Topic.VALUES:
                self._tree.follow_selection()
            self._tree.forget_answers(
                [pin.path for pin in self._tree.pins] if topic == Topic.SELECTION else None
            )
            if isinstance(event, Running):
                self._rebuild_if_still_running()
            else:
                self._rebuild()

    def on_show(self) -> None:
        self._rebuild()

    def on_resize(self) -> None:
        self._rebuild()

    async def watch(self, game: Game) -> None:
        while True:
            await asyncio.sleep(_LIVE_SECONDS)
            live = [pin.path for pin in self._tree.pins if pin.live_in is game]
            if live and game.phase is Phase.RUNNING and not self._tree.pending:
                self._tree.reset_changes()
                self._tree.forget_answers(live)
                self._rebuild(patience=_LIVE_SECONDS)

    def _rebuild(self, patience: float = _PATIENCE_SECONDS) -> None:
        if self._building:
            self._building.cancel()
        if self.is_visible and (game := self.debugger.current) and not self._publish_if_whole(game):
            work = self._finish(game, patience)
            self._building = self.ui.load(work, holds_screen=patience == _PATIENCE_SECONDS)

    def _rebuild_if_still_running(self) -> None:
        """A step is soon over, and the tree should not blink meanwhile."""
        if self._building:
            self._building.cancel()
        self._building = asyncio.get_running_loop().call_later(_PATIENCE_SECONDS, self._rebuild)

    def _publish_if_whole(self, game: Game) -> bool:
        self._tree.picture_size = self.width, max(self.height // 2, 4)
        rows = self._tree.rows(game)
        if is_whole := not self._tree.pending:
            self._publish(game, rows)
        return is_whole

    async def _finish(self, game: Game, patience: float) -> None:
        while True:
            if (pending := self._tree.pending) and (await asyncio.wait(pending, timeout=patience))[1]:
                self._publish(game, self._tree.rows(game))
                await asyncio.wait(self._tree.pending, return_when=asyncio.FIRST_COMPLETED)
            if self._publish_if_whole(game):
                return

    def _publish(self, game: Game, rows: list[Row]) -> None:
        if self._rows and not self._sought:
            self._sought = self._rows[min(self.cursor, len(self._rows) - 1)].path
        place = (game.thread_index, game.frame_index)
        at = next(
            (index for index, row in enumerate(rows) if row.kind is RowKind.FRAME and row.place == place),
            None,
        )
        if at is None:
            if self._stop and self._sought:
                self._left_at = self._sought, self.top
        elif rows[at].path == self._chosen:
            if self._left_at and not self._stop:
                self._sought, self.top = self._left_at
        else:
            self._chosen, self._sought = rows[at].path, rows[at].path
            self.top = 0 if at < self.height // 2 else at - self.height // 5
        self.cursor = next((index for index, row in enumerate(rows) if row.path == self._sought), self.cursor)
        self._sought = self._sought if self._tree.pending else None
        self._rows, self._stop = rows, game.stop_number
        self.ui.redraw()

    def _pin(self, pin: Pin) -> None:
        """Only one pin is live at a time: the object that another pane last opened."""
        others = [
            each for each in self._tree.pins if each.path != pin.path and not (each.live_in and pin.live_in)
        ]
        self._tree.pins = [*others, pin]
        self._tree.forget_answers([pin.path])
        if pin.live_in:
            self._tree.view(pin.path).is_open, self._sought = True, pin.path
        self.ui.layout.show(self, focus=True)
        self._rebuild()

    def move_to(self, index: int) -> None:
        self._sought = None
        super().move_to(index)

    # Drawing.

    @property
    def is_idle(self) -> bool:
        return not self.debugger.live_games and not self.debugger.is_launching

    def count(self) -> int:
        return len(self._rows)

    def draw(self) -> list[Line]:
        game = self.debugger.current
        if game and game.phase is Phase.RUNNING:
            return [*super().draw(), *note("The game is running. F6 pauses it.", self.width)]
        return super().draw() or note("The callstack shows here at a stop.", self.width)

    def draw_row(self, index: int) -> Line:
        assert self.debugger.current
        return draw_tree_row(self._rows[index], self.debugger.current, self.width)
