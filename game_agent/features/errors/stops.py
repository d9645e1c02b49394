"""A stop on an exception: its frames, and its chain of causes."""

import os
import traceback
from collections.abc import Iterator
from itertools import islice
from threading import get_ident
from types import TracebackType

from ....protocol.messages.control import SendErrorMessage, StopReason
from ...control.control import Control
from ...control.stop import ERROR_NAME, Stack, Stop, stack_at
from ...runtime.errors import HAS_STOPPED, describe_error, error_text, shortened, traceback_text
from ...runtime.project import CYTHON_FILES
from ...runtime.threads import InAgent
from ...tracing.code_index import CodeIndex
from .cleanup import cleanup_remark

_MOST_CAUSES = 8


def stop_on_error(
    index: CodeIndex,
    control: Control,
    error: BaseException,
    trace: TracebackType | None,
    *,
    is_uncaught: bool,
    remark: str = "",
) -> None:
    with InAgent():
        stack = _stack_of(index, error, trace)
        if all(index.is_hidden(frame.f_code) for frame, _ in stack):
            return
        text = traceback_text(error, _below_the_agent(index, trace))
        report = SendErrorMessage(type(error).__qualname__, error_text(error), shortened(text), is_uncaught)
        remarks = filter(None, [remark, cleanup_remark(index, error, stack) if is_uncaught else ""])
        lines = [describe_error(error), *islice(_causes(error), _MOST_CAUSES), *remarks]
    control.stop_now(
        Stop(StopReason.ERROR, get_ident(), stack, "\n".join(lines), report, scratch={ERROR_NAME: error})
    )


def was_thrown_at_a_stop(error: BaseException) -> bool:
    return bool(vars(error).get(HAS_STOPPED))


def _stack_of(index: CodeIndex, error: BaseException, trace: TracebackType | None) -> Stack:
    """Frames that have unwound are kept by the traceback, with their locals."""
    passed = list(traceback.walk_tb(trace))
    while isinstance(error, BaseExceptionGroup):  # the raise that matters is its first member's
        error = error.exceptions[0]
        passed += traceback.walk_tb(error.__traceback__)
    passed = [it for it in passed if not it[0].f_code.co_filename.endswith(CYTHON_FILES)] or passed
    return passed[::-1] + stack_at(index, passed[0][0].f_back) if passed else []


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


def _below_the_agent(index: CodeIndex, trace: TracebackType | None) -> TracebackType | None:
    while trace and index.is_hidden(trace.tb_frame.f_code):
        trace = trace.tb_next
    return trace
