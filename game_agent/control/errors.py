"""An uncaught exception stops the game at its raise. Afterwards the game fails as it would have."""

import sys
import threading
import traceback
from types import TracebackType
from typing import TYPE_CHECKING, Any

from ...protocol.messages.logs import SetErrorStops
from ..imports import ImportWatch
from .catching import Catcher
from .error_stops import name_the_error, stop_on_error, was_thrown_at_a_stop
from .task_errors import watch_tasks

if TYPE_CHECKING:
    from ..agent import Agent


def install(agent: "Agent") -> None:
    uncaught, catcher = _Uncaught(agent), Catcher(agent)

    def choose(stops: SetErrorStops) -> None:
        uncaught.is_wanted = stops.uncaught
        catcher.choose(stops.raised)

    agent.handle(SetErrorStops, choose)
    agent.hooks.stop_begins.add(name_the_error)
    agent.hooks.host_joined.add(lambda is_new: choose(SetErrorStops([], True)) if is_new else None)


class _Uncaught:
    def __init__(self, agent: "Agent") -> None:
        self.is_wanted = True
        self._agent = agent
        self._stop = agent.guarded(self._stop_at_raise)
        # These audit events come whatever the game has made of the hooks. The second one is for what has
        # no caller to raise to: a callback from C, a `__del__`, a thread of `_thread`, an `atexit` function.
        agent.listen("sys.excepthook", lambda hook, kind, error, trace: self._stop(error, trace))
        agent.listen(
            "sys.unraisablehook", lambda _, lost: self._stop_if_games(lost.exc_value, lost.exc_traceback)
        )
        self._watch_threads()
        imports = ImportWatch()
        imports.after(
            "asyncio.base_events",
            agent.guarded(lambda module: watch_tasks(agent, module, self._stop_if_games)),
        )
        imports.after("tkinter", agent.guarded(self._watch_tk_callbacks))
        agent.hooks.detached.add(imports.close)

    def _stop_at_raise(self, error: object, trace: TracebackType | None = None, remark: str = "") -> None:
        if not isinstance(error, BaseException) or not (self.is_wanted and self._agent.control.may_stop):
            return
        if not isinstance(error, SystemExit | KeyboardInterrupt) and not was_thrown_at_a_stop(error):
            trace = trace or error.__traceback__
            stop_on_error(self._agent, error, trace, is_uncaught=True, remark=remark)

    def _stop_if_games(self, error: object, trace: TracebackType | None = None, remark: str = "") -> None:
        """The game outlives these errors, so one in a library's own affairs is not worth a stop."""
        if isinstance(error, BaseException):
            passed = traceback.walk_tb(trace or error.__traceback__)
            if any(self._agent.index.is_game_code(frame.f_code) for frame, _ in passed):
                self._stop(error, trace, remark)

    def _watch_threads(self) -> None:
        """Below `threading.excepthook`, which the game may replace."""

        def invoke(thread: threading.Thread) -> None:
            self._stop(sys.exception())
            vars(thread)["_invoke_excepthook"](thread)

        def write(thread: threading.Thread, hook: object) -> None:
            vars(thread)["_invoke_excepthook"] = hook

        threading.Thread._invoke_excepthook = property(lambda _: invoke, write)  # type: ignore[attr-defined]
        self._agent.hooks.detached.add(lambda: delattr(threading.Thread, "_invoke_excepthook"))

    def _watch_tk_callbacks(self, tkinter: Any) -> None:
        if plain_report := getattr(getattr(tkinter, "Misc", None), "_report_exception", None):

            def report(widget: object) -> None:
                self._stop(sys.exception())
                plain_report(widget)

            self._agent.replace(tkinter.Misc, "_report_exception", report)
