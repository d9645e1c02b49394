"""Which statement has made a change that shows at an event."""

import re
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType
from typing import NamedTuple

from ....inspection.attributes import address_of
from ....tracing.code_index import CodeIndex
from ....tracing.replace import RESUMES, all_of_type, suspended_frame
from ....tracing.tracer import Exit
from .course import Course
from .routes import kind_of

_RESUMABLE = (GeneratorType, CoroutineType, AsyncGeneratorType)


class Writer(NamedTuple):
    depth: int
    line: int = 0  # if it is not the one at which the frame stands
    is_ahead: bool = False  # the stop is at the start of the statement after the write
    note: str = ""


class Writers:
    def __init__(self, course: Course, index: CodeIndex) -> None:
        self.words: set[str] = set()  # of the expression
        self._course, self._odometer, self._index = course, course.odometer, index
        self._suspended: dict[int, tuple[str, int]] = {}  # the function and line of each generator
        self._returned_to = 0  # the frame that the last event has led back to

    def begin(self) -> None:
        """As tracing does."""
        frames = (suspended_frame(it) for kind in _RESUMABLE for it in all_of_type(kind))
        self._suspended = {
            address_of(frame): (kind_of(frame), frame.f_lineno)
            for frame in frames
            if frame and self._index.is_game_code(frame.f_code)
        }

    def note(self, frame: FrameType) -> None:
        """After each event."""
        how = self._course.exit
        self._returned_to = address_of(frame.f_back) if how else 0
        if how is Exit.YIELD:
            self._suspended[address_of(frame)] = kind_of(frame), frame.f_lineno
        elif self._suspended:
            self._suspended.pop(address_of(frame), None)

    def at(self, frame: FrameType) -> Writer:
        call = self._odometer.call_of(frame)
        if self._course.exit:
            return Writer(call.depth, call.line)
        if line := call.line_before or self._line_resumed(frame):
            return Writer(call.depth, line)
        callers = self._odometer.own_frames(frame.f_back)
        if callers and callers[-1] is frame.f_back:
            return Writer(call.depth - 1)
        if callers:
            return Writer(call.depth - 1, note="in a call that this line has made")
        return Writer(call.depth, is_ahead=True, note="by a library, just before this line")

    def _line_resumed(self, frame: FrameType) -> int:
        """The rest of a statement such as `x = yield` runs with no event."""
        kind, line = self._suspended.get(address_of(frame), ("", 0))
        if not frame.f_code.co_flags & RESUMES or kind != kind_of(frame):
            return 0
        info = self._index.info(frame.f_code)
        first = max((each for each in info.entries.values() if each <= line), default=line)
        targets, *waits = re.split(r"\b(?:yield|await|async)\b", "".join(info.script.lines[first - 1 : line]))
        is_named = waits and not self.words.isdisjoint(re.findall(r"\w+", targets))
        return first if is_named or self._returned_to == address_of(frame) else 0
