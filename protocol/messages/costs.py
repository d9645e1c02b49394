"""Where one tick's time went, and what fills the memory."""

from dataclasses import field

from .base import Reply, Request, message, record

MOST_BLOCKS = 400
MOST_GROWERS = 10


@message(-430)
class TimeTick(Request):
    """An errand. With no `plain_seconds` it only takes the time; with them it follows every call."""

    tick: int
    plain_seconds: float = 0.0


@record
class Block:
    """All calls of one function from one chain of callers."""

    depth: int
    function: str
    file: str  # empty for native code
    line: int
    seconds: float  # with what it called
    calls: int


@message(-431)
class TickTimed(Reply):
    seconds: float
    blocks: list[Block] = field(default_factory=list)  # each before those that it called
    is_traced: bool = False  # to find the place of a deed or a signal, which takes time of its own


@message(-432)
class CountObjects(Request):
    """An errand. It counts once each of these numbers of ticks have ended."""

    ticks: list[int]


@record
class Grower:
    name: str  # a type's, or the way to a collection
    first: int
    last: int


@message(-433)
class Growth(Reply):
    types: list[Grower]
    collections: list[Grower]
    total: int
    is_cut_short: bool = False


@message(-434)
class FindHolders(Request):
    stop: int
    frame: int
    expression: str


@message(-435)
class Holders(Reply):
    ways: list[str]  # the shortest to each of the first holders
    total: int
    is_cut_short: bool = False
