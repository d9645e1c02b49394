"""The log pane."""

from ..lines import Line
from ..pane import Pane, Place


class LogPane(Pane):
    title = "Log"
    place = Place.BOTTOM
    order = 30

    def draw(self) -> list[Line]:
        return []
