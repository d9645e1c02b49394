"""The source pane."""

from ..lines import Line
from ..pane import Pane, Place


class SourcePane(Pane):
    title = "Source"
    place = Place.MAIN
    order = 10

    def draw(self) -> list[Line]:
        return []
