"""What the screen asks of a pane, and tells it. A pane subclasses `Pane`, which adds the way back."""

from enum import Enum, auto

from ..model.events import Event
from ..model.game import Game
from .keys import keys_of
from .lines import Line


class Place(Enum):
    """The panes of one place are its tabs."""

    MAIN = auto()  # the largest, with the source
    SIDE = auto()  # tall and narrow, with the callstack
    BOTTOM = auto()  # wide and low, with the log
    CORNER = auto()  # small, with the breakpoints; on a narrow screen these join BOTTOM


class PaneBase:
    title = ""
    place = Place.BOTTOM
    order = 100
    wants_output = False  # whether it is told of `Logged` and `Printed`, which come in floods

    def __init__(self) -> None:
        self.keys = keys_of(self)
        self.is_visible = False
        self.width, self.height = 80, 24  # in cells; right whenever it is visible

    @property
    def is_idle(self) -> bool:
        """It has nothing to show, so its neighbour may have the room."""
        return False

    def caption(self) -> Line:
        """Shown in its title bar."""
        return []

    def draw(self) -> list[Line]:
        raise NotImplementedError

    async def watch(self, game: Game) -> None:
        """Runs while the pane is visible and `game` is the current one and alive; then it is cancelled.

        In the past it starts again after each move that another replay serves.

        Ask the game for things here, and undo that in a `finally`, so that a hidden pane costs it nothing.
        A CommandError ends it quietly.
        """

    def on_show(self) -> None:
        pass

    def on_hide(self) -> None:
        pass

    def on_resize(self) -> None:
        pass

    def on_event(self, event: Event) -> None:
        """The debugger's events, while hidden too. Call `ui.redraw` if it changes the picture."""

    def on_click(self, x: int, y: int) -> None:
        """In cells from the pane's top left."""

    def on_drag(self, x: int, y: int) -> None:
        """After a click, while the button is down. The pointer may have left the pane."""

    def on_scroll(self, rows: int) -> None:
        """The mouse wheel; positive is down."""
