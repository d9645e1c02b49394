"""Everything above the prompt: title bars, panes, what lies over them, and the status line."""

import asyncio
from collections.abc import Callable
from functools import partial

from . import lines
from .canvas import Put
from .layout import Box, Slot
from .lines import Line, fit, note, width_of
from .pane_base import PaneBase
from .status import status_line
from .ui import Ui

_RULE = ("class:border", "─")
_SPLIT_EMOJI = "a joined emoji shows as its parts, since terminals disagree on its width"


class Painter:
    def __init__(self, ui: Ui) -> None:
        self._ui = ui
        self._targets: list[tuple[Box, Callable[[], object]]] = []  # what a click does; the last is on top
        self._overlay = Box(0, 0, 0, 0)
        self._drawn: dict[PaneBase, tuple[list[Line], Line]] = {}  # each pane's last rows and caption
        self._pressed: Slot | None = None  # by the last click
        self._has_explained_emoji = False

    def paint(self, put: Put, width: int, height: int) -> None:
        ui, self._targets = self._ui, []
        ui.layout.arrange((width, max(height - 1, 1)))
        for slot in ui.layout.slots:
            self._paint_slot(put, slot)
        rows = ui.overlay.draw(width, height - 1) if ui.overlay else []
        self._overlay = Box(0, height - 1 - len(rows), width, len(rows))
        for y, row in enumerate(rows, self._overlay.y):
            put(0, y, fit(row, width), width)
        line, hints = status_line(ui, width)
        put(0, height - 1, line, width)
        self._targets += [(Box(x, height - 1, size, 1), partial(ui.press, name)) for x, size, name in hints]
        if lines.has_split_emoji and not self._has_explained_emoji:
            self._has_explained_emoji = True
            asyncio.get_running_loop().call_soon(ui.debugger.on_notice, _SPLIT_EMOJI)

    def click(self, x: int, y: int) -> None:
        ui, self._pressed = self._ui, None
        if ui.overlay and self._overlay.holds(x, y):
            ui.overlay.on_click(y - self._overlay.y)
        elif action := next((action for box, action in self._targets if box.holds(x, y)), None):
            action()
        elif slot := self._slot_at(x, y):
            ui.dismiss()
            ui.layout.show(slot.pane, focus=True)
            if y > slot.box.y:
                self._pressed = slot
                slot.pane.on_click(x - slot.box.x, y - slot.box.y - 1)

    def drag(self, x: int, y: int) -> None:
        if slot := self._pressed:
            slot.pane.on_drag(x - slot.box.x, y - slot.box.y - 1)

    def scroll(self, x: int, y: int, rows: int) -> None:
        if self._ui.overlay and self._overlay.holds(x, y):
            self._ui.overlay.on_scroll(rows)
        elif slot := self._slot_at(x, y):
            slot.pane.on_scroll(rows)

    def _slot_at(self, x: int, y: int) -> Slot | None:
        return next((slot for slot in self._ui.layout.slots if slot.box.holds(x, y)), None)

    def _paint_slot(self, put: Put, slot: Slot) -> None:
        box = slot.box
        try:
            if not (self._ui.is_between_stops and slot.pane in self._drawn):
                self._drawn[slot.pane] = slot.pane.draw(), slot.pane.caption()
            rows, caption = self._drawn[slot.pane]
        except Exception as error:  # the other panes, and the prompt, must go on working
            self._ui.debugger.faults.report(error)
            rows, caption = note(f"a fault in this pane: {error!r}", box.width), []
        put(box.x, box.y, self._title_bar(slot, caption), box.width)
        for y, row in enumerate(rows[: box.height - 1], box.y + 1):
            put(box.x, y, row, box.width)
        if box.x:
            is_below_another = any(
                each.box.x == box.x and each.box.y < box.y for each in self._ui.layout.slots
            )
            for y in range(box.height):
                edge = "│" if y else "┼" if is_below_another else "┬"
                put(box.x - 1, box.y + y, [("class:border", edge)], 1)

    def _title_bar(self, slot: Slot, caption: Line) -> Line:
        layout, box = self._ui.layout, slot.box
        caption = [("", " "), *caption, ("", " ")] if caption else []
        spare = box.width - width_of(caption) - 2 - sum(len(pane.title) + 4 for pane in slot.tabs)
        named = list(slot.tabs)
        for pane in reversed(slot.tabs):  # the last tabs shrink to their digits first
            if spare < 0 and pane is not slot.pane and layout.digit(pane):
                named.remove(pane)
                spare += len(pane.title) + 2
        line = [_RULE]
        for pane in slot.tabs:
            title = f" {pane.title} " if pane in named else ""
            tab = [
                ("class:dim", " " + layout.digit(pane)),
                ("bold" if pane is slot.pane else "class:dim", title),
            ]
            target = Box(box.x + width_of(line), box.y, width_of(tab), 1)
            self._targets.append((target, partial(layout.show, pane, focus=True)))
            line += [("class:tab-focused", text) for _, text in tab] if pane is layout.focus else tab
        line += [] if slot.tabs[-1] in named else [("", " ")]
        gap = max(box.width - width_of(line + caption) - 1, 1) if len(slot.tabs) > 1 else 1
        return fit([*line, (_RULE[0], _RULE[1] * gap), *caption], box.width, _RULE)
