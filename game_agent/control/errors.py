"""An uncaught exception stops the game at its raise. Afterwards the game fails as it would have."""

import threading
import traceback
from types import TracebackType
from typing import TYPE_CHECKING

from ...protocol.messages.control import SendErrorMessage
from ..inspection.evaluate import describe_error, error_text
from ..threads import Inside
from .stop import Stack

if TYPE_CHECKING:
    from ..agent import Agent


def install(agent: "Agent") -> None:
    # The audit event comes whatever the game has made of `sys.excepthook`.
    agent.listen("sys.excepthook", lambda hook, kind, error, trace: stop_on_uncaught(agent, error, trace))
    thread_hook = threading.excepthook

    def on_thread_error(failure: threading.ExceptHookArgs) -> None:
        agent.guarded(stop_on_uncaught)(agent, failure.exc_value, failure.exc_traceback)
        thread_hook(failure)

    agent.replace(threading, "excepthook", on_thread_error)


def stop_on_uncaught(agent: "Agent", error: BaseException | None, trace: TracebackType | None) -> None:
    if error is None or isinstance(error, SystemExit | KeyboardInterrupt) or not agent.control.may_stop:
        return
    if stack := stack_of_traceback(agent, trace):
        with Inside():
            text = "".join(traceback.format_exception(type(error), error, _below_the_agent(agent, trace)))
            report = SendErrorMessage(type(error).__qualname__, error_text(error), text)
            summary = describe_error(error)
        agent.control.stop_now(stack, "error", summary, report)


def stack_of_traceback(agent: "Agent", trace: TracebackType | None) -> Stack:
    """The frames have unwound, but the traceback keeps them and their locals."""
    unwound = list(traceback.walk_tb(trace))[::-1]
    return unwound + agent.control.stack_at(unwound[-1][0].f_back) if unwound else []


def _below_the_agent(agent: "Agent", trace: TracebackType | None) -> TracebackType | None:
    while trace and agent.index.is_hidden(trace.tb_frame.f_code):
        trace = trace.tb_next
    return trace
