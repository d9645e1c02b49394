"""Where a step ends. It is written once, above both tracers, and goes by frame identity, never by depth."""

import inspect
from dataclasses import dataclass, field
from enum import Enum, auto
from types import FrameType

from ...protocol.messages.control import StopReason
from ..runtime.project import Provenance
from ..runtime.threads import stack_of
from ..tracing.code_index import CodeIndex
from ..tracing.entries import is_in_trigger
from ..tracing.replace import RESUMES
from ..tracing.tracer import Exit, Reach


class Goal(Enum):
    ANY_LINE = auto()  # of the game's own code; a pause
    IN = auto()
    OVER = auto()
    OUT = auto()


@dataclass
class Step:
    goal: Goal
    thread: int | None = None  # None for whichever comes first
    frame: FrameType | None = None
    libraries: bool = False
    line: int = 0  # an `until` goes OVER all others
    reason: StopReason = StopReason.STEP
    message: str = ""
    returned: list[tuple[str, str, object]] = field(default_factory=list)  # name, preview, weak reference
    waited: float = 0.0
    stands_at_a_line: bool = False  # its thread is parked in a line's event, which is not the next line
    is_loose: bool = False  # its thread was in a call that the stop could not hold

    @property
    def reach(self) -> Reach:
        if self.goal not in (Goal.ANY_LINE, Goal.IN):
            return Reach.GAME if self.is_loose else Reach.NONE
        return Reach.LIBRARIES if self.libraries else Reach.GAME

    def meet_loose_thread(self, frame: FrameType) -> None:
        """At its first line since the stop, during which the stepped call may have ended."""
        self.is_loose = False
        if self.frame and not self.frame.f_code.co_flags & RESUMES and self.frame not in stack_of(frame):
            self.goal, self.frame = Goal.ANY_LINE, None

    def ends_at_line(self, index: CodeIndex, frame: FrameType, offset: int, thread: int) -> bool:
        info = index.info(frame.f_code)
        if frame is self.frame and self.goal is not Goal.OUT:
            return offset in info.entries and self.line in (0, info.entries[offset])
        if not self.reach or self.thread not in (None, thread) or not self._shows(index, frame):
            return False
        return (self.goal is Goal.ANY_LINE or offset in info.entries) and not is_in_trigger(frame)

    def ends_at_exit(self, index: CodeIndex, frame: FrameType, how: Exit, thread: int) -> bool:
        """The stepped frame is leaving. True to stop in its caller now; otherwise the step moves on."""
        if how is Exit.YIELD and not (self.goal is Goal.OUT and frame.f_code.co_flags & inspect.CO_GENERATOR):
            return False  # it will be back
        caller = frame.f_back
        self.thread, self.frame, self.line = thread, caller, 0
        shown = [each for each in stack_of(caller) if self._shows(index, each)]
        is_direct = bool(shown) and shown[0] is caller
        if self.goal is Goal.OUT and shown and not _is_coroutine(frame, is_direct):
            if how is Exit.RAISE and is_direct:
                self.goal = Goal.OVER  # to its handler
                return False
            return is_direct and bool(index.info(shown[0].f_code).entries)
        if not is_direct:
            self.goal, self.frame = Goal.IN, None
        return False

    def give_up_on_library(self, index: CodeIndex) -> bool:
        """At a tick's end. A `finish` that waits in an engine's main loop would wait for good."""
        if self.goal is not Goal.OUT or not self.frame or self._shows(index, self.frame):
            return False
        self.goal, self.frame = Goal.IN, None
        return True

    def _shows(self, index: CodeIndex, frame: FrameType) -> bool:
        provenance = index.info(frame.f_code).script.provenance
        return provenance is Provenance.GAME or (provenance is Provenance.LIBRARY and self.libraries)


def _is_coroutine(frame: FrameType, has_shown_caller: bool) -> bool:
    """A task's caller is the event loop, which does not return to the game."""
    return bool(frame.f_code.co_flags & inspect.CO_COROUTINE) and not has_shown_caller
