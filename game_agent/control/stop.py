"""One stop, from the moment that a thread takes it until the game runs again."""

from collections.abc import Callable
from dataclasses import dataclass, field
from queue import SimpleQueue
from threading import Event
from types import FrameType

from ...protocol.messages.control import SendErrorMessage, StopReason
from ..inspection.handles import Handles
from ..runtime.threads import stack_of
from ..tracing.code_index import CodeIndex
from .stepping import Step

ERROR_NAME = "__exception__"  # at the prompt, as in pdb
Stack = list[tuple[FrameType, int]]  # innermost first, each frame with the line to show


def stack_at(index: CodeIndex, frame: FrameType | None) -> Stack:
    return [(each, index.line_of(each)) for each in stack_of(frame)]


@dataclass
class Stop:
    reason: StopReason
    thread: int
    stack: Stack
    message: str = ""
    error: SendErrorMessage | None = None
    details: dict[str, str] = field(default_factory=dict)
    breakpoints: list[str] = field(default_factory=list)
    returned: list[tuple[str, str, object]] = field(default_factory=list)
    at_line: bool = False  # the top frame is in a line's event, so it can jump
    is_at_statement: bool = False  # that event starts a statement
    is_from_outside: bool = False  # its thread was stuck in a call, so one of ours serves it
    number: int = 0
    handles: Handles = field(default_factory=Handles)
    scratch: dict[str, object] = field(default_factory=dict)  # names that the user made up
    parked: set[int] = field(default_factory=set)  # other threads, as of the callstack
    next_step: Step | None = None
    is_ending: bool = False
    on_end: Callable[[], None] | None = None  # until the stop has been finished
    instead_of_ending: Callable[[], None] | None = None  # a replay cannot run on from its last stop
    tasks: SimpleQueue[Callable[[], object]] = field(default_factory=SimpleQueue)
    over: Event = field(default_factory=Event)

    @property
    def is_hold(self) -> bool:
        return self.reason is StopReason.HOLD

    def is_on(self, number: int) -> bool:
        return number == self.number and not self.is_ending

    def end(self, step: Step | None = None) -> None:
        """From any thread."""
        if self.instead_of_ending:
            self.tasks.put(self.instead_of_ending)
            return
        self.next_step, self.is_ending = step, True
        self.tasks.put(lambda: None)

    def let_go(self) -> None:
        """Objects that were looked at must die when they would in a plain run."""
        self.handles, self.stack, self.returned, self.scratch, self.next_step = Handles(), [], [], {}, None
