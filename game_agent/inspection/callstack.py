"""A stop as the tree that goes to the host unasked: threads, frames, scopes and first-level variables."""

import itertools
import threading
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ...protocol.messages.control import Frame, SendCallstack, Thread
from ...protocol.messages.inspection import Variable
from ..threads import game_frames
from ..ticks.counter import ticks
from ..tracing.project import Owner
from .handles import FrameNode
from .values import Inspector

if TYPE_CHECKING:
    from ..agent import Agent
    from ..control.stop import Stack, Stop

_MOST_FRAMES = 2000
_OUTERMOST_KEPT = 200
_FRAMES_WITH_SCOPES = 3  # the rest come on request

_thread_numbers: dict[int, int] = {}
_next_number = itertools.count(2)


def describe_stop(agent: "Agent", stop: "Stop") -> SendCallstack:
    inspector = Inspector(stop.handles)
    others = {
        ident: agent.control.stack_at(top) for ident, top in game_frames().items() if ident != stop.thread
    }
    stacks = {stop.thread: stop.stack} | others
    for ident in _thread_numbers.keys() - stacks.keys():
        del _thread_numbers[ident]
    names = {thread.ident: thread.name for thread in threading.enumerate()}
    threads = [_thread(agent, stop, ident, names.get(ident), stack) for ident, stack in stacks.items()]
    frames = threads[0].frames
    # A breakpoint or a step in a library means that frame. An error or a pause there means the game's call.
    in_game = (number for number, frame in enumerate(frames) if not frame.library)
    first = 0 if stop.at_line or stop.reason == "step" else next(in_game, 0)
    for number, frame in enumerate(frames[first : first + _FRAMES_WITH_SCOPES], first):
        # A module's globals can be thousands, so they wait to be asked for unless it is the frame shown.
        if number == first or not (frame.library or frame.function == "<module>"):
            frames[number] = replace(frame, scopes=inspector.scopes(stop.handles.frame(frame.handle).frame))
    threads[1:] = sorted(
        (thread for thread in threads[1:] if thread.frames), key=lambda thread: thread.number
    )
    returned = [_returned(inspector, *each) for each in stop.returned]
    line = _source_line(agent, stop, frames[first]) if frames else ""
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


def _source_line(agent: "Agent", stop: "Stop", frame: Frame) -> str:
    lines = agent.index.info(stop.handles.frame(frame.handle).frame.f_code).script.lines
    return lines[frame.line - 1].strip()[:500] if 0 < frame.line <= len(lines) else ""


def _thread(agent: "Agent", stop: "Stop", ident: int, name: str | None, stack: "Stack") -> Thread:
    if ident not in _thread_numbers:
        _thread_numbers[ident] = 1 if ident == threading.main_thread().ident else next(_next_number)
    omitted = max(len(stack) - _MOST_FRAMES, 0)
    if omitted:
        stack = stack[: _MOST_FRAMES - _OUTERMOST_KEPT] + stack[-_OUTERMOST_KEPT:]
    frames: list[Frame] = []
    for frame, line in stack:
        code = frame.f_code
        script = agent.index.info(code).script
        if script.owner is not Owner.HIDDEN:
            handle = stop.handles.add(FrameNode(frame, ident))
            frames.append(
                Frame(
                    handle, code.co_qualname, script.path, line, script.number, script.owner is Owner.LIBRARY
                )
            )
        elif all(each.library for each in frames) and ident != stop.thread:
            frames.clear()  # what a parked thread is waiting in
    return Thread(_thread_numbers[ident], name or f"thread {ident}", frames, omitted)


def _returned(inspector: Inspector, function: str, preview: str, weak: Any) -> Variable:
    value = weak() if weak else None
    return (
        Variable(function, preview)
        if value is None
        else replace(inspector.variable(function, value), value=preview)
    )
