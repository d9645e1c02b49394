"""The minimap, in half blocks."""

import asyncio
import math

from ....protocol.messages.ticks import ENTITY_FUNCTION, RequestMinimap, SendMinimap
from ...charts import MapBox, boxes_of, plot
from ...commands.entities import NO_ENTITIES, NO_MINIMAP
from ...features.rewind import lacks_viewed_tick, viewed_minimap
from ...features.ticks import change_settings, settings_of
from ...model.events import Changed, Event, Stopped
from ...model.game import Game
from ...model.topics import Topic
from ...model.viewpoint import Viewpoint
from ..keys import key
from ..lines import Line, note
from ..pane import Pane
from ..pane_base import Place
from ..picture import Colour, half_blocks
from ..ui import Ui

_GROUND, _CHOSEN = (34, 34, 34), (255, 255, 255)
_CLICK_REACH = 3  # pixels


class MinimapPane(Pane):
    title = "Minimap"
    place = Place.MAIN
    order = 80

    def __init__(self, ui: Ui) -> None:
        super().__init__(ui)
        self._grid: list[list[MapBox | None]] = []  # as last drawn, which is what a click means
        self._drawn: SendMinimap | None = None
        self._chosen = 0  # an entity's key
        self._is_stale = asyncio.Event()

    def on_show(self) -> None:
        change_settings(self.debugger, watches_minimap=True)

    def on_hide(self) -> None:
        change_settings(self.debugger, watches_minimap=False)

    def on_event(self, event: Event) -> None:
        if isinstance(event, Stopped) or event == Changed(Topic.VALUES):
            self._is_stale.set()
        elif self.is_visible and event == Changed(Topic.MINIMAP):
            self.ui.redraw()

    async def watch(self, game: Game) -> None:
        """Asks for a minimap after each stop or edit. A running game sends them by itself."""
        while True:
            self._is_stale.clear()
            await game.ask(RequestMinimap(), SendMinimap)
            await self._is_stale.wait()

    def draw(self) -> list[Line]:
        game, viewed = self.debugger.current, self.debugger.state(Viewpoint).tick
        self._drawn = minimap = viewed_minimap(self.debugger, game) if game else None
        if not minimap or not minimap.kinds:
            self._grid = []
            why = NO_ENTITIES if viewed is None else lacks_viewed_tick(self.debugger) or NO_MINIMAP
            return note(why, self.width)
        self._grid = plot(minimap, self.width, max(self.height - 1, 1) * 2)
        colours = [_colour(rgb) for _, rgb, _ in minimap.kinds]
        pixels = [
            [_GROUND if not box else _CHOSEN if box.key == self._chosen else colours[box.kind] for box in row]
            for row in self._grid
        ]
        legend: Line = []
        for (name, _, count), colour in zip(minimap.kinds, colours, strict=True):
            legend += [(f"fg:#{bytes(colour).hex()}", "■ "), ("", name), ("class:dim", f" {count:,}  ")]
        return [*half_blocks(pixels), legend]

    def caption(self) -> Line:
        if not self._drawn or not (box := self._chosen_box()):
            return []
        return [
            ("class:name", self._drawn.kinds[box.kind][0]),
            ("class:dim", f" at {box.x:.0f}, {box.y:.0f}"),
        ]

    def _boxes(self) -> list[MapBox]:
        return list(boxes_of(self._drawn)) if self._drawn else []

    def _chosen_box(self) -> MapBox | None:
        return next((box for box in self._boxes() if box.key == self._chosen), None) if self._chosen else None

    def on_click(self, x: int, y: int) -> None:
        """A cell holds two pixels, and of two boxes equally near, the smaller is chosen."""
        near = [
            (math.hypot(column - x, max(abs(row - 2 * y - 0.5) - 0.5, 0)), box.width * box.height, box.key)
            for row, boxes in enumerate(self._grid)
            for column, box in enumerate(boxes)
            if box
        ]
        if near and min(near)[0] <= _CLICK_REACH:
            self._chosen = min(near)[2]
            self.inspect()

    def _move(self, right: int, down: int) -> None:
        """To the nearest box that way, or to the smallest if none is chosen."""
        boxes, start = self._boxes(), self._chosen_box()
        if not start or not self._drawn:
            self._chosen = boxes[-1].key if boxes else 0
            return
        down *= -1 if self._drawn.y_is_up else 1
        ahead = []
        for box in boxes:
            x = box.x - start.x + (box.width - start.width) / 2
            y = box.y - start.y + (box.height - start.height) / 2
            if (along := x * right + y * down) > 0:
                ahead.append((along + 2 * abs(x * down + y * right), box.key))
        self._chosen = min(ahead)[1] if ahead else self._chosen

    @key("right", hint="choose")
    def right(self) -> None:
        """Choose the next box to the right; the other arrows go their ways."""
        self._move(1, 0)

    @key("left")
    def left(self) -> None:
        self._move(-1, 0)

    @key("up")
    def up(self) -> None:
        self._move(0, -1)

    @key("down")
    def down(self) -> None:
        self._move(0, 1)

    @key("enter", hint="inspect", when=lambda pane: pane._chosen)
    def inspect(self) -> None:
        """Open the chosen entity in the tree of variables."""
        if self._drawn and (box := self._chosen_box()):
            self.ui.inspect(f"{ENTITY_FUNCTION}({box.key})", self._drawn.kinds[box.kind][0])

    @key("m", hint="in window")
    def in_window(self) -> None:
        """Turn the minimap on or off in the game's window."""
        self.ui.run(f"minimap {'off' if settings_of(self.debugger).shows_minimap else 'on'}")


def _colour(rgb: int) -> Colour:
    return rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255
