"""What a `Changed` event can be about."""

from enum import Enum, auto


class Topic(Enum):
    BREAKPOINTS = auto()
    GAMES = auto()  # which are live, or which is the current one
    HUD = auto()
    MINIMAP = auto()
    SELECTION = auto()  # the chosen thread and frame
    SOURCES = auto()  # a reload has replaced a file's text
    TICK_SETTINGS = auto()
    TICKS = auto()  # a game has reported more of them
    VALUES = auto()  # a statement may have changed variables
    VIEWPOINT = auto()
    WATCHES = auto()
