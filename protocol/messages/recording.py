"""A live game's recording, and a replay's place in one."""

from dataclasses import field

from .base import Message, Reply, Request, message

PIECE_BYTES = 256 * 1024


@message(-600)
class RecordingState(Message):
    """Sent when a host joins, and again if the recording ends before the game does."""

    path: str = ""  # on the game's machine; empty if the run is not recorded
    is_kept: bool = False  # the user has named that file
    why: str = ""  # it is not recorded, or has ended
    python: str = ""  # the game's interpreter
    agent: str = ""  # the script that starts its agent


@message(-601)
class FlushRecording(Request):
    pass


@message(-602)
class RecordingSize(Reply):
    """All that the game has read so far is within these bytes."""

    size: int
    ticks: int
    unsure_deeds: list[tuple[int, int]] = field(default_factory=list)  # as its notes have them


@message(-603)
class ReadRecording(Request):
    start: int


@message(-604)
class RecordingPiece(Reply):
    data: bytes  # at most PIECE_BYTES


@message(-610)
class GoToTick(Request):
    """Ends a stop, and passes over all others on the way. It fails if a replay would have to go back."""

    stop: int
    tick: int | None = None  # None for the recording's end


@message(-612)
class Diverged(Message):
    """Comes just before the callstack of the stop at that place."""

    tick: int
    message: str
