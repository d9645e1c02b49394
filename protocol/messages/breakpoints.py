"""Setting breakpoints, and hearing where they landed."""

from dataclasses import field

from ...breakpoints.model import Breakpoint
from .base import Message, Request, message, record


@record
class Edit:
    sets: bool
    breakpoint: Breakpoint


@message(-111)
class EditBreakpoints(Message):
    edits: list[Edit]


@record
class Placement:
    file: str
    line: int
    function: str
    method: str  # compiled, events, or both


@record
class BreakpointState:
    spec: str
    placements: list[Placement] = field(default_factory=list)
    pending: str = ""  # why it has no placement
    problem: str = ""  # what its condition raised
    hits: int = 0


@message(-220)
class BreakpointStates(Message):
    """Those that changed."""

    states: list[BreakpointState]


@message(-221)
class RequestBreakpointStates(Request):
    """Asks for all, with their hit counts and the nearest loaded name of each pending one."""
