"""The breakpoints pane."""

from ..lines import Line
from ..pane import Pane, Place


class BreakpointsPane(Pane):
    title = "Breakpoints"
    place = Place.CORNER
    order = 40

    def draw(self) -> list[Line]:
        return []
