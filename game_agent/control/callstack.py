"""A stop as the tree that goes to the host unasked: threads, frames, scopes and first-level variables."""

import itertools
import threading
from dataclasses import replace
from typing import Any

from ...protocol.messages.control import Frame, SendCallstack, SendThreads, StopReason, Thread
from ...protocol.messages.inspection import Variable
from ..inspection.handles import FrameNode
from ..inspection.values import Inspector
from ..runtime.project import Provenance
from ..runtime.threads import game_frames, started_threads
from ..tracing.code_index import CodeIndex
from ..world.ticks import ticks
from .stop import Stack, Stop, stack_at

_MOST_FRAMES = 2000
_OUTERMOST_KEPT = 200
_FRAMES_WITH_SCOPES = 3  # the rest come on request

_thread_numbers: dict[int, int] = {}
_next_number = itertools.count(2)


def describe_stop(index: CodeIndex, stop: Stop) -> SendCallstack:
    inspector = Inspector(stop.handles)
    others = {ident: stack_at(index, top) for ident, top in game_frames().items() if ident != stop.thread}
    stacks = {stop.thread: stop.stack} | others
    for ident in _thread_numbers.keys() - stacks.keys():
        del _thread_numbers[ident]
    names = {thread.ident: thread.name for thread in started_threads()}
    threads = [_thread(index, stop, ident, names.get(ident), stack) for ident, stack in stacks.items()]
    frames = threads[0].frames
    # A breakpoint or a step in a library means that frame. An error or a pause there means the game's call.
    in_game = (number for number, frame in enumerate(frames) if not frame.library)
    first = 0 if stop.at_line or stop.reason is StopReason.STEP else next(in_game, 0)
    for number, frame in enumerate(frames[first : first + _FRAMES_WITH_SCOPES], first):
        # A module's globals can be thousands, so they wait to be asked for unless it is the frame shown.
        if number == first or not (frame.library or frame.function == "<module>"):
            frames[number] = replace(frame, scopes=inspector.scopes(stop.handles.frame(frame.handle).frame))
    threads[1:] = sorted(
        (thread for thread in threads[1:] if thread.frames), key=lambda thread: thread.number
    )
    returned = [_returned(inspector, *each) for each in stop.returned]
    line = _source_line(index, stop, frames[first]) if frames else ""
    return SendCallstack(
        stop.number,
        stop.reason,
        ticks.count,
        threads,
        first,
        stop.message,
        stop.breakpoints,
        returned,
        stop.details,
        line,
    )


def list_threads() -> SendThreads:
    """Of a running game. `name` may be a property of the game's, which the link's thread must not run."""
    names = {thread.ident: vars(thread).get("_name") for thread in started_threads()}
    threads = [Thread(_number_of(it), names.get(it) or f"thread {it}", []) for it in game_frames()]
    return SendThreads(sorted(threads, key=lambda thread: thread.number))


def _number_of(ident: int) -> int:
    if number := _thread_numbers.get(ident):
        return number
    number = 1 if ident == threading.main_thread().ident else next(_next_number)
    return _thread_numbers.setdefault(ident, number)


def _source_line(index: CodeIndex, stop: Stop, frame: Frame) -> str:
    lines = index.info(stop.handles.frame(frame.handle).frame.f_code).script.lines
    return lines[frame.line - 1].strip()[:500] if 0 < frame.line <= len(lines) else ""


def _thread(index: CodeIndex, stop: Stop, ident: int, name: str | None, stack: Stack) -> Thread:
    omitted = max(len(stack) - _MOST_FRAMES, 0)
    if omitted:
        stack = stack[: _MOST_FRAMES - _OUTERMOST_KEPT] + stack[-_OUTERMOST_KEPT:]
    frames: list[Frame] = []
    for frame, line in stack:
        code = frame.f_code
        script = index.info(code).script
        if script.provenance is not Provenance.HIDDEN:
            handle = stop.handles.add(FrameNode(frame, ident))
            frames.append(
                Frame(
                    handle,
                    code.co_qualname,
                    script.path,
                    line,
                    script.number,
                    script.provenance is Provenance.LIBRARY,
                )
            )
        elif all(each.library for each in frames) and ident != stop.thread:
            frames.clear()  # what a parked thread is waiting in
    return Thread(_number_of(ident), name or f"thread {ident}", frames, omitted)


def _returned(inspector: Inspector, function: str, preview: str, weak: Any) -> Variable:
    value = weak() if weak else None
    return (
        Variable(function, preview)
        if value is None
        else replace(inspector.variable(function, value), value=preview)
    )
