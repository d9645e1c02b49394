"""The host's one policy for its own faults.

A fault costs only the call that raised it: one listener, one handler, one poll. It is reported once, with
its traceback, and the host goes on. A command or request that a fault ends is always answered, by `describe`.
"""

import asyncio
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVarTuple

from ..protocol.errors import LocalError
from .errors import CommandError

_Arguments = TypeVarTuple("_Arguments")
_EXPECTED = (CommandError, LocalError)  # no faults: their messages are written for the user


def describe(error: BaseException) -> str:
    if isinstance(error, _EXPECTED):
        return str(error)
    return "a fault in the host, which goes on\n" + "".join(traceback.format_exception(error))


class Faults:
    """Call it on the event loop's thread."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._reported: set[object] = set()
        self._is_showing = False

    def guard(self, call: Callable[[*_Arguments], object], *arguments: *_Arguments) -> None:
        try:
            call(*arguments)
        except Exception as error:
            self.report(error)

    def report(self, error: BaseException) -> None:
        """Two errors are one fault if they have the same type and came through the same lines."""
        lines = frozenset(
            (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
        )
        fault = type(error), lines
        # Showing an error calls listeners, and one of those may raise again.
        if self._is_showing or (fault in self._reported and not isinstance(error, _EXPECTED)):
            return
        self._reported.add(fault)
        self._is_showing = True
        try:
            self._show(describe(error))
        finally:
            self._is_showing = False

    def catch_strays(self) -> None:
        """Also report what escapes from a callback of the running loop, or ends one of the host's threads."""
        loop = asyncio.get_running_loop()

        def on_loop_error(_: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
            self.report(context.get("exception") or RuntimeError(context["message"]))

        def on_thread_error(stray: threading.ExceptHookArgs) -> None:
            if stray.exc_value:
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(self.report, stray.exc_value)

        loop.set_exception_handler(on_loop_error)
        threading.excepthook = on_thread_error
