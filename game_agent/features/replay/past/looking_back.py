"""The errands behind the reverse commands: each notes places as it passes them, and names the last."""

from dataclasses import replace
from threading import get_ident, main_thread
from types import AsyncGeneratorType, CoroutineType, FrameType, GeneratorType

from .....protocol.messages.control import StopReason
from .....protocol.messages.past import FindLast, Found, Sought, Spot
from ....control.control import Control
from ....control.dispatch import Later
from ....control.errands import Errands
from ....control.stop import Stop
from ....runtime.faults import guarded
from ....runtime.threads import game_frames, running_frames, stack_of
from ....tracing.code_index import CodeIndex
from ....tracing.replace import RESUMES, all_of_type
from ....tracing.tracer import Exit
from ....world.gate import gate
from ....world.ticks import ticks

_FRAME_OF = {GeneratorType: "gi", CoroutineType: "cr", AsyncGeneratorType: "ag"}


def find_last(request: FindLast, index: CodeIndex, control: Control, errands: Errands) -> Later:
    if request.sought is Sought.STOP:
        return _LastStop(request, index, control, errands).begin()
    if request.sought is Sought.CALL:
        return _LongCall(request, errands).begin()
    return _LastStatement(request, errands).begin()


class _LastStatement:
    def __init__(self, request: FindLast, errands: Errands) -> None:
        self._request, self._errands, self._odometer = request, errands, errands.odometer
        self._start, self._is_on_thread = ticks.count, _is_on_thread(request.before.thread)
        # Each is a tick, an event and a depth.
        self._at_depth: dict[int, tuple[int, int, int]] = {}
        self._of_frame: dict[FrameType, tuple[int, int, int]] = {}
        self._older: set[FrameType] = set()  # calls that were under way at the hold

    def begin(self) -> Later:
        request = self._request
        if request.sought is Sought.OF_FRAME:
            self._older = {*running_frames(), *(_suspended_frames() if request.is_thorough else ())}
        later = self._errands.begin(request, request.before, self._conclude, counts=True)
        self._odometer.statement.add(self._on_statement)
        self._odometer.exit.add(self._on_exit)
        return later

    def _on_statement(self, frame: FrameType, thread: int, event: int) -> None:
        if thread == self._request.before.thread:
            depth = self._odometer.call_of(frame).depth
            self._at_depth[depth] = self._of_frame[frame] = ticks.count, event, depth

    def _on_exit(self, frame: FrameType, thread: int, event: int, how: Exit) -> None:
        if how is not Exit.YIELD:  # or its variables would outlive it
            self._of_frame.pop(frame, None)
            self._older.discard(frame)

    def _conclude(self, top: FrameType | None) -> Found:
        request = self._request
        if request.sought is Sought.STATEMENT:
            found = max(self._at_depth.values(), default=None)
        else:
            frames = self._odometer.own_frames(top)
            found = self._before_in(frames)
            if not found and self._has_waited_since_hold(frames):
                return Found(only_tick=self._start)
        if not found:
            return Found()
        return Found(Spot(found[0], request.before.thread, *found[1:], is_at_statement=True))

    def _has_waited_since_hold(self, frames: list[FrameType]) -> bool:
        """Then it had the same depth at that tick's end."""
        if not self._is_on_thread or self._request.depth > len(frames):
            return False
        frame = frames[self._request.depth - 1]
        return frame in self._older and not frame.f_code.co_flags & RESUMES

    def _before_in(self, frames: list[FrameType]) -> tuple[int, int, int] | None:
        """None if the answer lies before the hold."""
        depth = self._request.depth
        if depth <= len(frames):
            frame = frames[depth - 1]
            if frame in self._of_frame:
                return self._of_frame[frame]
            may_be_older = frame.f_code.co_flags & RESUMES and not self._request.is_thorough
            if frame in self._older or (may_be_older and self._start):
                return None
            # It is the call's first statement. A library's callback comes after its last one.
            depth -= depth > 1 and frame.f_back is frames[depth - 2]
        return max((each for each in self._at_depth.values() if each[2] <= depth), default=None)


def _is_on_thread(number: int) -> bool:
    lane = gate.lanes.get(get_ident())
    return bool(lane and lane.number == number)


class _LongCall:
    """A main loop's call may have begun minutes ago, so this counts nothing and looks only at ticks' ends."""

    def __init__(self, request: FindLast, errands: Errands) -> None:
        self._request, self._errands = request, errands
        self._first_seen = request.before.tick + 1

    def begin(self) -> Later:
        gate.patcher.listen(ticks.ended, guarded(self._on_tick))
        self._on_tick()
        return self._errands.begin(self._request, self._request.before, self._conclude)

    def _on_tick(self) -> None:
        if not _is_on_thread(self._request.before.thread):
            return
        stack, depth = stack_of(game_frames().get(get_ident())), self._request.depth
        waiting = self._errands.odometer.own_frames(stack[0] if stack else None)[depth - 1 : depth]
        called = next((each for each in stack if each.f_back in waiting), None)
        if not called or called.f_code.co_flags & RESUMES or called.f_trace_lines:
            self._first_seen = ticks.count
        if called:
            called.f_trace_lines = False  # as a mark: a reference would keep its variables alive

    def _conclude(self, top: FrameType | None) -> Found:
        return Found(only_tick=self._first_seen)


def _suspended_frames() -> list[FrameType]:
    started = ((each, prefix) for kind, prefix in _FRAME_OF.items() for each in all_of_type(kind))
    return [getattr(each, f"{kind}_frame") for each, kind in started if _is_suspended(each, kind)]


def _is_suspended(generator: object, kind: str) -> bool:
    """Before Python 3.12 an asynchronous generator does not say, so one that has not ended counts."""
    return bool(getattr(generator, f"{kind}_suspended", getattr(generator, f"{kind}_frame")))


class _LastStop:
    """It runs at full speed, so before the last tick it learns only the tick of a stop."""

    def __init__(self, request: FindLast, index: CodeIndex, control: Control, errands: Errands) -> None:
        self._request, self._index, self._control, self._errands = request, index, control, errands
        self._found = Found()

    def begin(self) -> Later:
        request, self._control.passes_over = self._request, self._note
        counts = request.before.tick == ticks.count
        return self._errands.begin(request, request.before, lambda _: self._found, counts=counts)

    def _note(self, stop: Stop) -> bool:
        odometer, before = self._errands.odometer, self._request.before
        is_crash = stop.error and stop.error.uncaught and get_ident() == main_thread().ident
        if is_crash or stop.reason not in (StopReason.BREAKPOINT, StopReason.ERROR):
            return True
        if not odometer.is_on:
            self._found = Found(only_tick=ticks.count)
        elif stop.thread in gate.lanes:
            own = [frame for frame, _ in stop.stack if self._index.is_game_code(frame.f_code)]
            spot = odometer.spot_of(stop.thread, len(own), may_be_at_event=stop.is_at_statement)
            spot = replace(spot, is_at_statement=stop.is_at_statement and own[:1] == [stop.stack[0][0]])
            if own and spot != before:
                self._found = Found(spot, None, stop.reason, stop.message)
        return True
