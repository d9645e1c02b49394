"""The stack pane."""

from ..lines import Line
from ..pane import Pane, Place


class StackPane(Pane):
    title = "Stack"
    place = Place.SIDE
    order = 20

    def draw(self) -> list[Line]:
        return []
