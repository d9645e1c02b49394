"""The errands behind `why`, `when` and `history`. Only the host and a replay import this module.

Each errand is another process, so a question has to say which object or call it is about. That is its
*anchor*. A *mark* is a place in the run and a route that leads to the anchor there, in any replay.
"""

from dataclasses import field

from .base import Reply, Request, message, record
from .past import END_OF_TICK, GoToSpot, Spot

MOST_VALUES = 240_000  # in one answer, which keeps the newest
MOST_VALUE_BYTES = 8 * 1024 * 1024
MOST_HITS = 100_000

Step = tuple[str, str, int]  # of a route: how it goes on, by which name, and by which number


def end_of(tick: int) -> Spot:
    """The place at which that many ticks have ended."""
    return Spot(tick - 1, event=END_OF_TICK)


def start_for(spot: Spot) -> int:
    """The last tick from which a replay still comes to that place."""
    return spot.tick + (spot.event == END_OF_TICK)


@record
class Mark:
    spot: Spot
    route: list[Step]
    is_first: bool = False  # just before, the anchor was nowhere

    @property
    def start(self) -> int:
        """The tick from which an errand sets out to follow it."""
        return self.spot.tick if self.is_first else start_for(self.spot)


@record
class Anchor:
    kind: str  # its class, or the function that it is a call of
    mark: Mark
    absent: Spot | None = None  # an earlier place at which it was nowhere


@record
class Subject:
    """What `watch` means by an expression."""

    text: str
    module: str  # whose globals the links start from, if there is no anchor
    links: list[tuple[bool, str]]  # an attribute's name, or a key as source
    anchor: Anchor | None = None
    root_name: str = ""
    condition: str = ""
    keys: list[Anchor] = field(default_factory=list)  # the objects that the links' source names


@record
class Binding:
    """What a local name stands for at each tick's end."""

    name: str
    anchor: Anchor | None = None
    is_variable: bool = False  # of the anchor, which is a call or a cell
    constant: str = ""  # as source


@message(-650)
class Describe(Request):
    """What an expression means at a spot."""

    text: str
    spot: Spot
    depth: int  # of the frame; with 0, names mean what they do in a running game
    wants_bindings: bool = False
    is_for_watch: bool = False  # then a local name alone means its object, and not the variable


@message(-651)
class Described(Reply):
    subject: Subject | None = None
    bindings: list[Binding] = field(default_factory=list)


@message(-652)
class FindWrite(Request):
    """The last change from the replay's hold up to `before`."""

    subject: Subject
    before: Spot
    traces_from: int  # of a change in an earlier tick, only that tick is told
    is_exact: bool = False  # the anchor is picked up at its mark. Else it is guessed, and checked there.
    is_for_watch: bool = False  # the user's own changes do not count
    skips_here: bool = False  # a change that is shown at `before` does not count
    most: int = -1  # of the changes in the tick of `before`, only this many count
    skims: bool = True  # else an untraced tick is compared only at its end, which misses what it has undone
    traces_also: int = -1  # an earlier tick


@message(-653)
class WriteFound(Reply):
    anchor: Anchor | None = None  # with its earliest mark
    is_followed: bool = True  # else the guess was wrong, and only `anchor` holds
    tick: int = -1  # of the change
    near: Anchor | None = None  # with a mark from which that tick is soonest reached
    arrival: GoToSpot | None = None  # if that tick was traced
    ordinal: int = 0  # of the change in its tick
    is_origin: bool = False  # the call or the object begins with this change
    heir: Subject | None = None  # a closure's variable was that call's before, and the search goes on there


@message(-654)
class ReadTicks(Request):
    """An expression at each tick's end, from the replay's hold up to `last`."""

    text: str
    last: int
    bindings: list[Binding]
    file: str = ""  # of a module in which a name may be that is nowhere else
    is_exact: bool = False  # as for `FindWrite`
    is_condition: bool = False  # then only the last tick at which it turned true is named
    global_names: list[str] = field(default_factory=list)  # if that module has one, nothing hides it


@message(-655)
class Listed(Reply):
    """Values at ticks' ends, or hits."""

    ticks: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    numbers: bytes = b""  # a double for each value, NaN where it is no number
    left_out: int = 0  # earlier ones
    problem: str = ""  # the last error
    has_value: bool = True  # at some tick the expression did not raise
    bindings: list[Binding] = field(default_factory=list)  # with their earliest marks
    is_followed: bool = True


@message(-656)
class ListHits(Request):
    spec: str
    before: Spot


@message(-657)
class CarryAnchor(Request):
    """Asks for its mark at that spot."""

    anchor: Anchor
    spot: Spot


@message(-658)
class WatchSubject(Request):
    """To a replay that is stopped at the subject's mark."""

    stop: int
    number: int
    subject: Subject
    logs: bool = False


@message(-659)
class FindEarliest(Request):
    """Asks for its earliest mark since the replay's hold."""

    anchor: Anchor


@message(-660)
class Anchored(Reply):
    anchor: Anchor | None = None  # if it is there


@message(-668)
class DescribeWatches(Request):
    """As `Describe`, for several that were set at one spot."""

    texts: list[str]
    spot: Spot
    depth: int


@message(-669)
class WatchesDescribed(Reply):
    subjects: list[Subject]
