"""Game frames: their times, displays, profiles, entities and the minimap.

A tick's number is the count of those that ended before it, so the first is tick 0.
"""

from dataclasses import field

from .base import Message, Reply, Request, message, record
from .control import Go

TICKS_KEPT = 600
REPORT_SECONDS = 0.1
MOST_DISPLAYS = 16
ENTITY_PAGE_SIZE = 100
ENTITY_FUNCTION = "_entity"  # in an expression, gives the entity with a key, or the group with a name


@message(-400)
class TickSettings(Message):
    """All of them each time. The defaults hold while there is no host."""

    slowdown: float = 1.0
    budget: float = 0.0  # seconds of work after which a tick stops; 0 for no limit
    real_time: bool = False
    displays: list[str] = field(default_factory=list)
    keys: list[str] = field(default_factory=list)  # to pause and to step, or neither
    shows_minimap: bool | None = None  # in the window; None leaves it to the game
    watches_minimap: bool = False
    boxes: str = ""  # the attribute by which entities are outlined, if they are


@message(-401)
class RunTicks(Go):
    """Also for a running game."""

    count: int = 1


@message(-402)
class TickReport(Message):
    # tick, start in true seconds since 1970, length without stops, and that without the engine's waits
    times: list[tuple[int, float, float, float]]
    values: list[tuple[str, int, str, float | None]]  # expression, tick, text, and the number to plot
    collections: list[tuple[int, float]] = field(default_factory=list)  # tick, seconds of garbage collection


@message(-403)
class FlushTicks(Request):
    """Its reply comes after a report of every tick so far."""


@message(-410)
class StartProfile(Request):
    pass


@message(-411)
class EndProfile(Request):
    pass


@record
class Share:
    function: str
    file: str
    line: int  # that was seen most
    own: int  # samples with it innermost
    total: int  # samples with it anywhere on the stack


@message(-412)
class Profile(Reply):
    samples: int
    waiting: int  # of those, in the engine's wait for the next frame
    shares: list[Share]


@message(-420)
class RequestEntities(Request):
    path: list[str]  # the keys of groups, from the top
    start: int = 0
    count: int = ENTITY_PAGE_SIZE
    filter: str = ""  # in place of the groups, all entities whose name or group's name holds it


@record
class EntityRow:
    key: str
    name: str
    expression: str = ""
    count: int | None = None  # of a group's children; None for an entity
    box: tuple[float, float, float, float] | None = None


@message(-421)
class SendEntities(Reply):
    rows: list[EntityRow]
    total: int
    limits: list[str] = field(default_factory=list)  # that cut the search short


@message(-422)
class RequestMinimap(Request):
    pass


@message(-423)
class SendMinimap(Reply):
    """It also comes unasked while the minimap is on."""

    tick: int
    level: tuple[float, float, float, float]  # least x, least y, width, height
    y_is_up: bool
    kinds: list[tuple[str, int, int]]  # name, colour as 0xRRGGBB, and how many of the boxes in turn are its
    boxes: bytes  # four little-endian float32 for each entity
    keys: bytes  # a uint64 for each
