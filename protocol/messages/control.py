"""Stopping and going."""

from dataclasses import field
from enum import StrEnum

from .base import Message, Reply, Request, message, record
from .inspection import Variable


class StopReason(StrEnum):
    BREAKPOINT = "breakpoint"
    STEP = "step"
    PAUSE = "pause"
    TICK = "tick"
    WATCH = "watch"
    ERROR = "error"
    START = "start"  # of a recording
    END = "end"
    DIVERGED = "diverged"  # a replay is no longer the recorded run
    HOLD = "hold"  # the wait before the game's first line, which has no callstack


@record
class Frame:
    handle: int
    function: str
    file: str
    line: int
    script: int = 0  # for RequestSource: a file that changed is another script
    library: bool = False
    scopes: list[Variable] = field(default_factory=list)  # else ask for the children of `handle`


@record
class Thread:
    number: int
    name: str
    frames: list[Frame]  # innermost first
    omitted: int = 0  # from the middle of a very deep stack


@message(-101)
class SendCallstack(Message):
    stop: int
    reason: StopReason
    tick: int
    threads: list[Thread]  # the one that stopped is first
    frame: int = 0  # the index of the frame to show first
    message: str = ""
    breakpoints: list[str] = field(default_factory=list)
    returned: list[Variable] = field(default_factory=list)  # by the calls that the step ran
    details: dict[str, str] = field(default_factory=dict)  # such as a watch's old and new value
    source_line: str = ""  # of the frame to show first


@message(-248)
class RequestThreads(Request):
    """Of a running game, so they come without frames."""


@message(-249)
class SendThreads(Reply):
    threads: list[Thread]


@message(-108)
class SendErrorMessage(Message):
    """Comes just before the callstack of a stop on an error."""

    type: str
    message: str
    traceback: str = ""  # with the chain of causes
    uncaught: bool = True


@record
class Go(Request):
    """Ends a stop. `stop=0` ends the hold before the first line."""

    stop: int
    frame: int = 0  # a handle; 0 for the frame that stopped
    libraries: bool = False


@message(-104)
class DebugResume(Go):
    pass


@message(-105)
class DebugStep(Go):
    pass


@message(-106)
class DebugStepIn(Go):
    pass


@message(-107)
class DebugStepOut(Go):
    pass


@message(-240)
class Until(Go):
    line: int = 0


@message(-241)
class Jump(Go):
    line: int = 0


@message(-112)
class Pause(Message):
    pass


@message(-242)
class Resumed(Message):
    """A stop has ended, whoever ended it."""

    stop: int
