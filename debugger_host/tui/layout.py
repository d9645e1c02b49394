"""Which panes are on the screen, where, and which has the focus."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.game import Game
from .pane_base import PaneBase, Place

_WIDE = 110
_SMALLEST = (40, 9)  # below this one pane has the screen


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


@dataclass(frozen=True)
class Slot:
    box: Box  # its first row is the title bar
    tabs: list[PaneBase]
    pane: PaneBase


class PaneLayout:
    def __init__(self, debugger: Debugger, is_between_stops: Callable[[], bool]) -> None:
        self._debugger, self._is_between_stops = debugger, is_between_stops
        self.panes: list[PaneBase] = []
        self.slots: list[Slot] = []
        self.focus: PaneBase | None = None  # None while the prompt has it
        self.is_zoomed = False
        self._size = (80, 22)
        self._raised: list[PaneBase] = []  # the most recent first
        self._tasks: dict[PaneBase, tuple[object, asyncio.Task[object]]] = {}

    def fill(self, panes: list[PaneBase]) -> None:
        self.panes, self._raised = panes, list(panes)

    def digit(self, pane: PaneBase) -> str:
        return "1234567890"[(index := self.panes.index(pane)) : index + 1]

    def show(self, pane: PaneBase, *, focus: bool = False) -> None:
        """Brings it to the front of its tabs, though never over the pane that has the focus."""
        self._raised.sort(key=lambda each: each is not pane)
        self.focus = pane if focus else self.focus
        self.arrange()

    def cycle(self, step: int) -> None:
        """Through the visible panes and the prompt; through all panes while one has the screen."""
        ring = [*(self.panes if len(self.slots) == 1 else (slot.pane for slot in self.slots)), None]
        self.focus = ring[(ring.index(self.focus) + step) % len(ring)]
        if self.focus:
            self.show(self.focus)

    def arrange(self, size: tuple[int, int] | None = None) -> None:
        self._size = size or self._size
        self.slots = self._lay_out(*self._size)
        boxes = {slot.pane: slot.box for slot in self.slots}
        for pane in self.panes:
            was_visible, old_size = pane.is_visible, (pane.width, pane.height)
            if box := boxes.get(pane):
                pane.width, pane.height = box.width, max(box.height - 1, 1)
            pane.is_visible = bool(box)
            if pane.is_visible and not was_visible:
                self._debugger.faults.guard(pane.on_show)
            elif was_visible and not pane.is_visible:
                self._debugger.faults.guard(pane.on_hide)
            if old_size != (pane.width, pane.height):
                self._debugger.faults.guard(pane.on_resize)
            self._update_task(pane)

    def _update_task(self, pane: PaneBase) -> None:
        game = self._debugger.current
        if pane.is_visible and self._is_between_stops():
            return
        wanted = game.backend if game and game.is_live and pane.is_visible else None
        if pane in self._tasks and self._tasks[pane][0] is not wanted:
            self._tasks.pop(pane)[1].cancel()
        if game and wanted and pane not in self._tasks:
            self._tasks[pane] = wanted, self._debugger.spawn(_watch(pane, game))

    def _slot(self, box: Box, *places: Place) -> Slot:
        tabs = [pane for pane in self.panes if pane.place in places]
        in_front = self.focus if self.focus in tabs else next(pane for pane in self._raised if pane in tabs)
        assert in_front
        return Slot(box, tabs, in_front)

    def _lay_out(self, width: int, height: int) -> list[Slot]:
        if self.is_zoomed or width < _SMALLEST[0] or height < _SMALLEST[1]:
            return [self._slot(Box(0, 0, width, height), *Place)]
        if width >= _WIDE:
            left, upper = width - min(width * 2 // 5, 80) - 1, height * 7 // 10
            right, lower = width - left - 1, height - upper
            return [
                self._slot(Box(0, 0, left, upper), Place.MAIN),
                self._slot(Box(left + 1, 0, right, upper), Place.SIDE),
                self._slot(Box(0, upper, left, lower), Place.BOTTOM),
                self._slot(Box(left + 1, upper, right, lower), Place.CORNER),
            ]
        # Code needs the whole width of a narrow screen.
        left, upper = width // 2, height // 2
        main = self._slot(Box(0, 0, width, upper), Place.MAIN)
        side = self._slot(Box(0, upper, left, height - upper), Place.SIDE)
        if side.pane.is_idle and side.pane is not self.focus:
            return [main, self._slot(Box(0, upper, width, height - upper), Place.BOTTOM, Place.CORNER)]
        rest = Box(left + 1, upper, width - left - 1, height - upper)
        return [main, side, self._slot(rest, Place.BOTTOM, Place.CORNER)]


async def _watch(pane: PaneBase, game: Game) -> None:
    with suppress(CommandError):
        await pane.watch(game)
