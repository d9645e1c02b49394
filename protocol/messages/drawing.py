"""From a point in the game's window to the entity and the line that drew it."""

from dataclasses import field

from .base import Reply, Request, message, record
from .past import Spot
from .ticks import EntityRow


@record
class Point:
    """From the top left of a window of this size; with no size, of the frame that is asked about."""

    x: float
    y: float
    width: int = 0
    height: int = 0


@message(-440)
class RequestPointer(Request):
    stop: int


@message(-441)
class Pointed(Reply):
    """It also comes unasked, for each click in a stopped game's window."""

    point: Point | None = None
    is_click: bool = False
    has_modifier: bool = False
    has_window: bool = True  # on a screen


@message(-442)
class Pick(Request):
    """In the last whole frame. With `until` it is an errand, which follows the drawing of that frame."""

    stop: int
    point: Point
    until: Spot | None = None


@record
class SourceLine:
    function: str
    file: str
    line: int


@record
class EntityRef:
    entity: EntityRow
    number: int  # its place among all entities, which is the same in every replay


@message(-443)
class Picked(Reply):
    is_known: bool = True  # false from a game that has not followed that frame's drawing
    drawn: str = ""  # the name of the entity that was drawn there
    found: EntityRef | None = None  # as it is at the stop, unless it has left the game
    candidates: list[EntityRef] = field(default_factory=list)  # if none is singled out; else those below it
    by: SourceLine | None = None
    covered_by: SourceLine | None = None  # the last line that drew there, if that drew no entity
    limits: list[str] = field(default_factory=list)  # why some of that frame was not followed


@message(-444)
class RequestEntity(Request):
    """Its reply is `Picked`."""

    stop: int
    number: int
