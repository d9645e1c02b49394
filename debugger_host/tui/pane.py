"""The class that every pane subclasses."""

from .pane_base import PaneBase
from .ui import Ui


class Pane(PaneBase):
    def __init__(self, ui: Ui) -> None:
        super().__init__()
        self.ui = ui
        self.debugger = ui.debugger

    @property
    def has_focus(self) -> bool:
        return self.ui.layout.focus is self
