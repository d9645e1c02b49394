"""A stop on an exception: its frames, and its chain of causes."""

import os
import traceback
from collections.abc import Iterator
from itertools import islice
from threading import get_ident
from types import TracebackType
from typing import TYPE_CHECKING

from ...protocol.messages.control import SendErrorMessage
from ..inspection.evaluate import describe_error, error_text
from ..logs.category import LoggedError
from ..logs.entries import shortened
from ..threads import Inside
from .stop import Stack, Stop

if TYPE_CHECKING:
    from ..agent import Agent

ERROR_NAME = "__exception__"  # at the prompt, as in pdb
_MOST_CAUSES = 8

_stopping: dict[int, BaseException] = {}  # by thread


def stop_on_error(
    agent: "Agent", error: BaseException, trace: TracebackType | None, *, is_uncaught: bool, remark: str = ""
) -> None:
    with Inside():
        stack = _stack_of(agent, error, trace)
        if all(agent.index.is_hidden(frame.f_code) for frame, _ in stack):
            return
        text = "".join(traceback.format_exception(type(error), error, _below_the_agent(agent, trace)))
        report = SendErrorMessage(type(error).__qualname__, error_text(error), shortened(text), is_uncaught)
        lines = [describe_error(error), *islice(_causes(error), _MOST_CAUSES), *filter(None, [remark])]
    _stopping[get_ident()] = error
    try:
        agent.control.stop_now(stack, "error", "\n".join(lines), report)
    finally:
        del _stopping[get_ident()]


def name_the_error(stop: Stop) -> None:
    if stop.thread in _stopping:
        stop.scratch[ERROR_NAME] = _stopping[stop.thread]


def was_thrown_at_a_stop(error: BaseException) -> bool:
    return isinstance(error, LoggedError) and error.has_stopped


def _stack_of(agent: "Agent", error: BaseException, trace: TracebackType | None) -> Stack:
    """Frames that have unwound are kept by the traceback, with their locals."""
    passed = list(traceback.walk_tb(trace))
    while isinstance(error, BaseExceptionGroup):  # the raise that matters is its first member's
        error = error.exceptions[0]
        passed += traceback.walk_tb(error.__traceback__)
    return passed[::-1] + agent.control.stack_at(passed[0][0].f_back) if passed else []


def _causes(error: BaseException) -> Iterator[str]:
    while True:
        if isinstance(error, BaseExceptionGroup):
            link, error = "first of them:", error.exceptions[0]
        elif error.__cause__ is not None:
            link, error = "caused by", error.__cause__
        elif error.__context__ is not None and not error.__suppress_context__:
            link, error = "while handling", error.__context__
        else:
            return
        places = [
            f" at {os.path.basename(frame.f_code.co_filename)}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
        ]
        yield f"{link} {describe_error(error)}{''.join(places[-1:])}"


def _below_the_agent(agent: "Agent", trace: TracebackType | None) -> TracebackType | None:
    while trace and agent.index.is_hidden(trace.tb_frame.f_code):
        trace = trace.tb_next
    return trace
