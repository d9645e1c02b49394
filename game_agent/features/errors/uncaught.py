"""An uncaught exception stops the game at its raise. Afterwards the game fails as it would have."""

import sys
import threading
import traceback
from types import TracebackType
from typing import Any

from ....protocol.messages.logs import SetErrorStops
from ...control.control import Control
from ...control.dispatch import Dispatcher
from ...runtime.faults import guarded
from ...runtime.hooks import Hooks
from ...runtime.limits import explain
from ...runtime.patcher import Patcher
from ...tracing.code_index import CodeIndex
from ...tracing.tracer import Tracer
from .catching import Catcher
from .kept import KeptErrors
from .stops import stop_on_error, was_thrown_at_a_stop
from .tasks import watch_tasks


def stop_on_errors(
    hooks: Hooks, dispatcher: Dispatcher, index: CodeIndex, control: Control, tracer: Tracer
) -> None:
    uncaught, catcher = _Uncaught(hooks, index, control), Catcher(hooks, index, control)

    def choose(stops: SetErrorStops) -> None:
        uncaught.is_wanted = stops.uncaught
        catcher.choose(stops.raised)
        if stops.raised and not tracer.watching_is_free:
            explain("on the settrace engine `catch` traces every call, which slows the game until `uncatch`")

    dispatcher.handle(SetErrorStops, choose)
    hooks.host_joined.add(lambda is_new: choose(SetErrorStops([], True)) if is_new else None)


class _Uncaught:
    def __init__(self, hooks: Hooks, index: CodeIndex, control: Control) -> None:
        self.is_wanted = True
        self._kept = KeptErrors(hooks, index, control, lambda: self.is_wanted)
        patcher = Patcher(until=hooks.detached)
        self._patcher, self._index, self._control = patcher, index, control
        self._stop = guarded(self._stop_at_raise)
        # These audit events come whatever the game has made of the hooks. The second one is for what has
        # no caller to raise to: a callback from C, a `__del__`, a thread of `_thread`, an `atexit` function.
        patcher.audit("sys.excepthook", lambda hook, kind, error, trace: self._stop(error, trace))
        patcher.audit(
            "sys.unraisablehook", lambda _, lost: self._stop_if_games(lost.exc_value, lost.exc_traceback)
        )
        self._watch_threads()
        patcher.after_import(
            "asyncio.base_events", lambda module: watch_tasks(patcher, control, module, self._stop_if_games)
        )
        patcher.after_import("tkinter", self._watch_tk_callbacks)

    def _stop_at_raise(self, error: object, trace: TracebackType | None = None, remark: str = "") -> None:
        if not isinstance(error, BaseException) or not (self.is_wanted and self._control.may_stop):
            return
        if not isinstance(error, SystemExit | KeyboardInterrupt) and not was_thrown_at_a_stop(error):
            trace = trace or error.__traceback__
            self._kept.known.add(type(error).__name__)
            stop_on_error(self._index, self._control, error, trace, is_uncaught=True, remark=remark)

    def _stop_if_games(self, error: object, trace: TracebackType | None = None, remark: str = "") -> None:
        """The game outlives these errors, so one in a library's own affairs is not worth a stop."""
        if isinstance(error, BaseException) and self._passed_the_game(trace or error.__traceback__):
            self._stop(error, trace, remark)

    def _passed_the_game(self, trace: TracebackType | None) -> bool:
        return any(self._index.is_game_code(frame.f_code) for frame, _ in traceback.walk_tb(trace))

    def _watch_threads(self) -> None:
        """Below `threading.excepthook`, which the game may replace."""

        def invoke(thread: threading.Thread) -> None:
            self._stop(sys.exception())
            vars(thread)["_invoke_excepthook"](thread)

        def write(thread: threading.Thread, hook: object) -> None:
            vars(thread)["_invoke_excepthook"] = hook

        self._patcher.replace(threading.Thread, "_invoke_excepthook", property(lambda _: invoke, write))

    def _watch_tk_callbacks(self, tkinter: Any) -> None:
        if plain_report := getattr(getattr(tkinter, "Misc", None), "_report_exception", None):

            def report(widget: object) -> None:
                self._stop(sys.exception())
                plain_report(widget)

            self._patcher.replace(tkinter.Misc, "_report_exception", report)
