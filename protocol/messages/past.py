"""Going back in time: starting replays, naming a place in a run, and finding one."""

from dataclasses import field
from enum import StrEnum

from ...breakpoints.renumbering import Renumbering
from .base import Message, Reply, Request, message, record
from .control import StopReason

END_OF_TICK = 2**62  # as an event's number; in the last tick it is the recording's end
UNSURE_NOTE = "unsure deed"  # [its number, its tick]: the game may have passed a like place without a stop
NO_FIRST_LINE = 93  # the exit code of a replay whose recording does not reach that far


@record
class Spot:
    """A place in a run. An event is the start of a statement or the end of a call, in the game's own code."""

    tick: int  # how many have ended
    thread: int = 0  # as the recording numbers it
    event: int = 0  # how many that thread has had since the tick ended
    depth: int = 1  # of the frame that is shown, among the game's own
    is_at_statement: bool = False  # else within the one that runs up to this event
    clues: bytes = b""  # if no events were counted, by which to find it. `event` is then the earliest.


@record
class Behind:
    """The last statements before a spot, as far as a replay has counted them on its way there."""

    of_thread: Spot | None = None
    of_frames: list[Spot] = field(default_factory=list)  # each of the call that is under way at its depth


# To the spawner, which is the process that starts replays.


@message(-620)
class StartSpawner(Request):
    """To a live game whose recording the host cannot reach."""

    launch: str  # by which the host knows it


@message(-621)
class StartReplay(Request):
    """The replay runs to the end of that tick with no debugger, then joins the host, held."""

    launch: str
    tick: int
    unless_at: int = -1  # the host has a replay at this tick, which runs on instead if that is quicker
    is_ahead: bool = False  # of need, so it is started only if there is a checkpoint just before the tick


@message(-622)
class ReplayStarting(Reply):
    is_started: bool


@message(-623)
class EndReplay(Message):
    launch: str


@message(-624)
class ReplayProgress(Message):
    launch: str
    tick: int


@message(-625)
class ReplayEnded(Message):
    launch: str
    returncode: int


@message(-640)
class FollowRecording(Message):
    """A replay is to run through the recording unasked, and leave checkpoints."""

    is_growing: bool


@message(-641)
class ScoutTick(Message):
    """The followed game has stopped in the tick after that one, so a step back may come."""

    tick: int


# To a replay, before its breakpoints.


@message(-626)
class Renumber(Message):
    """Breakpoints name lines of the text that the live game has after these reloads."""

    reloads: list[Renumbering]


# To a stopped game, live or not.


@message(-630)
class WhereIsStop(Request):
    stop: int
    frame: int = 0  # a handle


@message(-631)
class Whereabouts(Reply):
    spot: Spot
    depth: int  # of the frame that was named
    trail: list[Spot] = field(default_factory=list)  # where each `next` that led here began, the last last
    behind: Behind | None = None


@message(-636)
class Altered(Message):
    """From a replay: the user's expression may have changed it, so it will not run on."""


# To a replay that is held. All but `GoToSpot` are errands: the replay answers, and is then of no more use.


@message(-632)
class GoToSpot(Request):
    """Ends the hold, and passes over all stops on the way."""

    spot: Spot
    reason: StopReason = StopReason.STEP
    message: str = ""
    details: dict[str, str] = field(default_factory=dict)
    trail: list[Spot] = field(default_factory=list)
    line: int = 0  # to show, of a stop within a statement


@message(-633)
class Locate(Request):
    """Finds a spot by its clues: the first place that fits, or the last one before `before`."""

    spot: Spot
    before: Spot | None = None
    looks_on: bool = True  # past the first. If a second fits too, the answer's `message` says so.


@message(-637)
class TryDeed(Request):
    """Leaves out an unsure deed. If several turns fit its place, the answer's `message` says so."""

    number: int


class Sought(StrEnum):
    STATEMENT = "statement"  # of the thread
    OF_FRAME = "of frame"  # the last statement of one call, or what came before that call
    CALL = "call"  # that one frame is waiting for: only the tick in which it began
    STOP = "stop"  # at a breakpoint or an error


@message(-634)
class FindLast(Request):
    """From the replay's hold up to `before`."""

    sought: Sought
    before: Spot
    depth: int = 0  # of the frame, at `before`
    is_thorough: bool = False  # it takes the time to find the generators that are under way at the hold


@message(-635)
class Found(Reply):
    spot: Spot | None = None
    only_tick: int | None = None  # where no events were counted
    reason: StopReason = StopReason.STEP
    message: str = ""
    details: dict[str, str] = field(default_factory=dict)
    behind: Behind | None = None  # of a spot that was located
