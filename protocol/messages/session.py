"""Joining and leaving."""

from .base import Message, Request, message, record

LAUNCH_VARIABLE = "HITSTOP_LAUNCH"  # set by a host for the process that it starts


@record
class GameInfo:
    name: str
    pid: int
    python: str
    engine: str
    root: str = ""  # the folder of the game's own code
    held: bool = False  # it waits before its first line
    launch: str = ""  # LAUNCH_VARIABLE's value
    is_redirected: bool = False  # the game that started it has sent its output elsewhere
    after_exec: bool = False  # it takes the place of the game that had this process
    is_replay: bool = False


@message(-1)
class Connect(Message):
    identity: str
    peer: str = ""  # the identity that this side last spoke to
    received: int = 0
    game: GameInfo | None = None
    reads_output: bool = False  # the host holds the game's stdout and stderr already


@message(-2)
class Disconnect(Message):
    """From a game: exit, exec or fault. From a host: detach (for good) or quit (await the next host)."""

    reason: str
    code: int | None = None
    detail: str = ""


@message(-212)
class Notice(Message):
    text: str
    is_error: bool = False


@message(-213)
class Sync(Request):
    """Its reply shows that all earlier messages have been acted on."""


@message(-214)
class Terminating(Message):
    """The game is about to end another process, which may be a game too."""

    pid: int
    means: str  # such as SIGTERM
