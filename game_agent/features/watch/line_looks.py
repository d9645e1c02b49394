"""The slow way, which misses nothing: a look after every line of the game's own code."""

import re
from threading import get_ident
from types import FrameType
from typing import TypeVar

from ...control.control import Control
from ...inspection.attributes import address_of
from ...runtime.glimpses import address_of_frame, frame_of, other_tops, running_glimpses
from ...runtime.limits import explain
from ...runtime.threads import AnyFrame, InAgent, in_agent, stack_of
from ...tracing.code_index import CodeIndex
from ...tracing.entries import TRIGGER_LINES, is_in_trigger
from .arrangement import Arrangement
from .looks import Looks
from .plan import Plan
from .watched import EARLIER

_Frame = TypeVar("_Frame", bound=AnyFrame)
_OR_A_THREAD = ", on this line or by another thread"


class LineLooks:
    def __init__(self, index: CodeIndex, control: Control, watches: Arrangement, looks: Looks) -> None:
        self._index, self._control, self._watches, self._looks = index, control, watches, looks
        self._exposed = watches.exposures.by_address
        self._offsets: dict[int, int] = {}  # of the last line of each call that is running, by its frame
        watches.lines_wanted.add(self._turn)

    def _turn(self, is_on: bool) -> None:
        frames = (it for it in running_glimpses() if self._index.is_game_code(it.f_code)) if is_on else ()
        self._offsets = {frame.address: frame.f_lasti for frame in frames}
        self._control.observe(self, is_on, is_idle=self._is_idle)

    def _is_idle(self, frame: FrameType, is_exit: bool) -> bool:
        """All that nearly every event needs. It runs in the tracer."""
        if get_ident() in in_agent:
            return True
        if self._exposed:
            return False
        if is_exit and address_of(frame) not in self._offsets:  # a library's
            return True
        for plan in self._watches.slow:
            if not plan.watch.is_same():
                return False
        if is_exit:
            self._offsets.pop(address_of(frame), None)
        else:
            self._offsets[address_of(frame)] = frame.f_lasti
        return True

    def on_line(self, frame: FrameType) -> None:
        self._look_back(frame)
        self._offsets[address_of(frame)] = frame.f_lasti
        self._watches.after_line()

    def on_exit(self, frame: FrameType) -> None:
        self._look_back(frame)
        self._offsets.pop(address_of(frame), None)
        self._watches.after_line()

    def make_tests(self) -> None:
        """Or the next line would, and the tracer would first find every statement of its code."""
        with InAgent():
            for plan in self._watches.slow:
                plan.has_changed()

    def at_tick_end(self, frame: FrameType) -> None:
        self._look_back(frame)
        for plan in self._watches.slow:
            if plan.goes_by_length and plan.watch.differs(plan.watch.path.walk()):
                self._looks.look([plan], frame, self._index.line_of(frame), EARLIER)

    def _look_back(self, frame: FrameType) -> None:
        is_in_setter = get_ident() in self._watches.hooks.writing  # whose writes belong to its caller
        for plan in self._watches.slow:
            if not (is_in_setter and plan.is_heard) and plan.has_changed() and not is_in_trigger(frame):
                self._looks.look([plan], *self._writer(plan, frame))
        if self._exposed and not is_in_trigger(frame):
            place = self._last_place(frame) or (frame, self._index.line_of(frame))
            self._watches.every.look_at_exposed(self._watches.exposures.objects(), *place)

    def _writer(self, plan: Plan, frame: FrameType) -> tuple[FrameType, int, str]:
        """With what to say if that is not sure."""
        own, others = self._last_place(frame), other_tops()
        if others:
            explain(
                f"{plan.watch.request.expression} is compared between lines, and other threads run "
                "meanwhile; if two write at once, their changes show as one"
            )
        # Another thread may have written it just before it lost the GIL. Its line would name it.
        named = [it for it in (own, *map(self._last_place, others)) if it and self._names(plan, *it)]
        place = (writer, named[0][1]) if named and (writer := frame_of(named[0][0])) else None
        may_be_library = plan.doubt or plan.borrower or plan.is_tripped
        is_sure = not others or bool(place and len(named) == 1 and not may_be_library)
        if not (place := place or own):
            return frame, self._index.line_of(frame), EARLIER
        return *place, "" if is_sure else _OR_A_THREAD

    def _last_place(self, top: _Frame) -> tuple[_Frame, int] | None:
        """The line of the game's that its thread has run last. None if a library's loop has been running."""
        for frame in stack_of(top):
            if (offset := self._offsets.get(address_of_frame(frame))) is not None:
                lines = (line for _, end, line in frame.f_code.co_lines() if end > offset and line)
                return frame, next(lines, frame.f_code.co_firstlineno) % TRIGGER_LINES
            if frame is not top and self._index.is_game_code(frame.f_code):
                return frame, self._index.line_of(frame)
        return None

    def _names(self, plan: Plan, frame: AnyFrame, line: int) -> bool:
        text = self._index.info(frame.f_code).script.lines[line - 1 : line]
        return not plan.watch.words.isdisjoint(re.findall(r"\w+", "".join(text)))
