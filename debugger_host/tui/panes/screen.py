"""What the game showed last, at a live stop and in the past."""

import asyncio

from ...errors import CommandError
from ...features.pictures import StopPicture, picture_of
from ...model.events import Event, Stopped
from ...model.game import Game, Phase
from ...model.viewpoint import Viewpoint
from ..lines import Line, note, width_of
from ..pane import Pane
from ..pane_base import Place
from ..picture import draw_picture, shrunk
from ..ui import Ui

_NONE_YET = "The game had shown no picture by then, or its engine gives none."
_NONE_LIVE = "The game has no window that can be read here. A stop in the past may have a picture."


class PicturePane(Pane):
    title = "Picture"
    place = Place.MAIN
    order = 90

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._is_stale = asyncio.Event()
        self._game: Game | None = None  # whose picture it has
        self._tick = 0
        self._found = StopPicture()
        self._lines: list[Line] = []
        self._drawn: object = None

    def on_event(self, event: Event) -> None:
        if isinstance(event, Stopped):
            self._is_stale.set()

    def on_resize(self) -> None:
        self._is_stale.set()

    def on_hide(self) -> None:
        self._game = None

    async def watch(self, game: Game) -> None:
        while True:
            self._is_stale.clear()
            if stop := game.callstack:
                try:
                    found = await picture_of(self.debugger, game)
                    lines = await self._lines_of(found, _NONE_YET if game.is_past else _NONE_LIVE)
                except CommandError as error:
                    found, lines, self._drawn = StopPicture(), note(str(error), self.width), None
                if found.picture or game.callstack is stop:
                    self._game, self._tick, self._found, self._lines = game, stop.tick, found, lines
                    self.ui.redraw()
            await self._is_stale.wait()

    async def _lines_of(self, found: StopPicture, otherwise: str) -> list[Line]:
        width, height = self.width, self.height
        if not found.picture:
            return note(otherwise, width)
        if (found.digest, width, height) == self._drawn and found.digest == self._found.digest:
            return self._lines
        small = await asyncio.to_thread(shrunk, found.picture, width, height * 2)
        lines, self._drawn = draw_picture(small, width, height), (found.digest, width, height)
        margin = (width - sum(len(text) for _, text in lines[0])) // 2 if lines else 0
        return [[("", " " * margin), *line] for line in lines]

    def on_click(self, x: int, y: int) -> None:
        if self._has_one() and (picture := self._found.picture) and y < len(self._lines):
            margin, columns = len(self._lines[0][0][1]), width_of(self._lines[0][1:])
            if 0 <= x - margin < columns:
                cell = picture.width * self._found.thinning / columns
                self.ui.give(f"pick {int((x - margin + 0.5) * cell)} {int((2 * y + 1) * cell)}")

    def _has_one(self) -> bool:
        game = self.debugger.current
        return bool(game and game is self._game and (game.callstack or self.debugger.search))

    def caption(self) -> Line:
        if not (self._has_one() and self._game and self._found.picture):
            return []
        words = f"{self._found.picture.width}×{self._found.picture.height}"
        words += ", as drawn so far" * self._found.is_unfinished
        words += ", not the preview" * (self.debugger.state(Viewpoint).tick is not None)
        when = (
            ("class:badge-rewind", f" PAST, TICK {self._tick} ")
            if self._game.is_past
            else ("bold", f"tick {self._tick}")
        )
        return [when, ("class:dim", f" {words}")]

    def draw(self) -> list[Line]:
        game = self.debugger.current
        if self._has_one():
            return self._lines
        if game and game.phase is Phase.RUNNING:
            return note("The game is running. F6 pauses it, and its picture shows here.", self.width)
        if game and game.phase is Phase.ENDED:
            return note("The game has ended. F3 goes back, and its picture shows here.", self.width)
        return [] if game and game.callstack else note("The game's picture shows here at a stop.", self.width)
