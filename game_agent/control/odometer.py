"""Counts a replay's events, so that a place has a number which is the same in every replay.

An event is the start of a statement or the end of a call, in the game's own code. Each thread counts its own,
from the last tick's end. Counting needs the tracer, so it is on only where a place is wanted.
"""

from dataclasses import dataclass
from threading import get_ident
from types import FrameType

from ...protocol.messages.past import Spot
from ..runtime.classes import address_of
from ..runtime.hooks import Hook
from ..runtime.threads import game_frames, running_frames, stack_of
from ..tracing.code_index import CodeIndex
from ..tracing.entries import TRIGGER_LINES
from ..tracing.tracer import Exit
from ..world.gate import gate
from ..world.ticks import ticks
from .control import Control


@dataclass(slots=True)
class Call:
    depth: int  # among the game's own frames; 0 within a compiled-in condition
    line: int = 0  # of its last statement, if that is known
    line_before: int = 0


class Odometer:
    def __init__(self, index: CodeIndex, control: Control) -> None:
        # Each gets the frame, the thread and the event's number. That of a call's end also gets how it ends.
        self.statement: Hook[[FrameType, int, int]] = Hook()
        self.exit: Hook[[FrameType, int, int, Exit]] = Hook()
        self.stopped: Hook[[]] = Hook()
        self.is_on = self._stays_on = False
        self.events: dict[int, int] = {}  # by thread, in this tick; it stands still once counting ends
        self._index, self._control = index, control
        self._calls: dict[int, Call] = {}  # by the address of a frame, which must not be kept alive
        self._last: dict[int, tuple[int, int]] = {}  # by thread: its last event's frame and offset
        control.statement_begins.add(self._on_statement)
        control.call_ends.add(self._on_exit)
        gate.patcher.listen(ticks.ended, self._on_tick)

    def start(self, *, for_good: bool = False) -> None:
        """Only as a tick has ended, or before the game's first line."""
        self._stays_on |= for_good
        if not self.is_on:
            self.is_on = True
            for frame in filter(lambda it: self._index.is_game_code(it.f_code), running_frames()):
                self.call_of(frame).line = self._index.line_of(frame)
            self._control.observe(self, True)

    def stop(self) -> None:
        if self.is_on and not self._stays_on:
            self.is_on = False
            self._calls.clear()
            self.stopped()
            self._control.observe(self, False)

    def call_of(self, frame: FrameType) -> Call:
        if not (call := self._calls.get(address := address_of(frame))):
            call = self._calls[address] = Call(self._depth_of(frame))
        return call

    def _depth_of(self, frame: FrameType | None) -> int:
        """It looks only as far as the nearest caller that it knows."""
        depth = 0
        while frame:
            if (frame.f_lineno or 0) >= TRIGGER_LINES:
                return 0
            if self._index.is_game_code(frame.f_code):
                if (known := self._calls.get(address_of(frame))) and known.depth:
                    return known.depth + depth
                depth += 1
            frame = frame.f_back
        return depth

    def own_frames(self, top: FrameType | None) -> list[FrameType]:
        """The game's, from the outermost in."""
        return [frame for frame in reversed(stack_of(top)) if self._index.is_game_code(frame.f_code)]

    def spot_of(self, ident: int, depth: int, *, may_be_at_event: bool) -> Spot:
        """Where that thread stands. If counting has ended, the place is this one or later."""
        thread, top = gate.lanes[ident].number, game_frames().get(ident)
        is_at_event = may_be_at_event and top and self._last.get(thread) == (address_of(top), top.f_lasti)
        return Spot(ticks.count, thread, self.events.get(thread, 0) - bool(is_at_event and self.is_on), depth)

    def next_spot(self) -> Spot | None:
        """Of this thread's next event. None where it has none."""
        lane = gate.lanes.get(get_ident())
        return Spot(ticks.count, lane.number, self.events.get(lane.number, 0)) if lane else None

    def on_line(self, frame: FrameType) -> None:
        """As an observer it only has the tracer report every line and exit."""

    on_exit = on_line

    def _on_tick(self) -> None:
        self.events.clear()
        self._last.clear()

    def _on_statement(self, frame: FrameType, line: int) -> None:
        if counted := self._count(frame):
            call = self.call_of(frame)
            call.line_before, call.line = call.line, line
            self.statement(frame, *counted)

    def _on_exit(self, frame: FrameType, how: Exit) -> None:
        if counted := self._count(frame):
            self.exit(frame, *counted, how)
        self._calls.pop(address_of(frame), None)

    def _count(self, frame: FrameType) -> tuple[int, int] | None:
        """What the collector runs does not count, since it comes at other times in each replay."""
        lane = gate.lanes.get(get_ident())
        if not (self.is_on and lane) or lane.is_aside or not self.call_of(frame).depth:
            return None
        thread = lane.number
        event = self.events.get(thread, 0)
        self.events[thread], self._last[thread] = event + 1, (address_of(frame), frame.f_lasti)
        return thread, event
