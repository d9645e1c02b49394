"""The game's on-screen log."""

from ....protocol.colors import rgb_of
from ....protocol.messages.logs import HudRow
from ...features.rewind import lacks_viewed_tick, viewed_hud
from ...model.events import Changed, Event
from ...model.topics import Topic
from ..lines import Line, note, spread, width_of
from ..listing import ListPane
from ..pane_base import Place


class HudPane(ListPane):
    title = "HUD"
    place = Place.CORNER
    order = 45

    @property
    def rows(self) -> list[HudRow]:
        return viewed_hud(self.debugger, game) if (game := self.debugger.current) else []

    @property
    def is_idle(self) -> bool:
        return not self.rows

    def count(self) -> int:
        return len(self.rows)

    def draw(self) -> list[Line]:
        why = lacks_viewed_tick(self.debugger) or "Rows that the game writes with hud(key, text) show here."
        return super().draw() or note(why, self.width)

    def draw_row(self, index: int) -> Line:
        text, indent, color, key = self.rows[index]
        rgb = None if color == "white" else rgb_of(color)  # white would vanish on a light terminal
        row = [("" if rgb is None else f"fg:#{rgb:06x}", " " * (1 + 2 * indent) + text)]
        label = [("class:dim", f"  {key} ")]
        return spread(row, label, self.width) if width_of(row + label) <= self.width else row

    def on_event(self, event: Event) -> None:
        if event == Changed(Topic.HUD) and self.is_visible:
            self.ui.redraw()
