"""Lists asyncio's tasks, of whichever loop."""

import sys
from functools import partial
from types import FrameType
from typing import Any

from ...protocol.messages.inspection import RequestTasks, SendTasks
from ..control.dispatch import Dispatcher, On
from ..runtime.faults import attempt
from ..runtime.heap import all_objects
from ..runtime.threads import running_frames, stack_of
from ..tracing.code_index import CodeIndex
from ..tracing.replace import suspended_frame

_MOST_TASKS = 200


def serve_tasks(dispatcher: Dispatcher, index: CodeIndex) -> None:
    dispatcher.handle(RequestTasks, partial(_list_tasks, index), On.STOP)


def _list_tasks(index: CodeIndex, _: RequestTasks) -> SendTasks:
    if not (kind := getattr(sys.modules.get("asyncio"), "Task", None)):
        return SendTasks([], 0)
    tasks = [each for each in all_objects(partial(type.__subclasscheck__, kind)) if not kind.done(each)]
    rows = [row for each in tasks if (row := attempt(_row, index, kind, each))]
    rows.sort(key=lambda row: (not row[4], len(row[0]), row[0]))
    return SendTasks(rows[:_MOST_TASKS], len(rows))


def _row(index: CodeIndex, kind: Any, task: object) -> tuple[str, str, str, int, bool] | None:
    coroutine = object.__getattribute__(task, "_coro")  # `get_coro` crashes 3.11 if the task is half made
    frames = _running_in(coroutine) if coroutine.cr_running else _awaited_by(coroutine)
    if not frames:
        return None
    frame = next((each for each in frames if index.is_game_code(each.f_code)), frames[-1])
    code = frame.f_code
    place = code.co_qualname, index.info(code).script.path, index.line_of(frame)
    return kind.get_name(task), *place, coroutine.cr_running


def _running_in(coroutine: Any) -> list[FrameType]:
    """Innermost first."""
    outermost = coroutine.cr_frame
    inner = stack_of(next((each for each in running_frames() if outermost in stack_of(each)), None))
    return inner[: inner.index(outermost) + 1] if inner else []


def _awaited_by(coroutine: Any) -> list[FrameType]:
    frames: list[FrameType] = []
    while frame := suspended_frame(coroutine):
        frames.insert(0, frame)
        coroutine = getattr(coroutine, "cr_await", None) or getattr(coroutine, "gi_yieldfrom", None)
    return frames
