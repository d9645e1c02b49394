"""Hears of a tool such as pdb, coverage.py or a profiler, which would see whatever is compiled in."""

import sys
from collections.abc import Callable
from threading import get_ident
from types import BuiltinFunctionType, FrameType
from typing import Any

from ..runtime.cpython.native_trace import installed_traces
from ..runtime.faults import guarded
from ..runtime.hooks import Hook
from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from ..runtime.threads import game_frames, in_agent, is_agent_frame
from .unseen import is_unseen

_BY_EVENTS = (
    "another tool traces or profiles the game, so breakpoints and watches go by events from now on, "
    "which is slower, and none stops within that tool's own callbacks"
)
_SEES_US = (
    "a profiler, or a tracer that Hitstop cannot stand in front of, also sees the functions that Hitstop "
    "stands in for, such as a clock, and a breakpoint that was compiled into a call that had begun"
)


class OtherTools:
    def __init__(self, patcher: Patcher) -> None:
        is_here = sys.gettrace() is not None or sys.getprofile() is not None
        self.is_there = is_here or bool(game_frames().keys() - {get_ident()} and installed_traces())
        self.first_met: Hook[[]] = Hook()
        patcher.audit("sys.setprofile", self._on_setprofile)
        if monitoring := getattr(sys, "monitoring", None):
            self.register_callback = monitoring.register_callback  # Python's own
            patcher.stand_in(monitoring, "register_callback", self._register_screened)

    def meet(self, *, sees_us: bool = False) -> None:
        if get_ident() in in_agent:
            return
        if sees_us:
            explain(_SEES_US)
        if not self.is_there:
            self.is_there = True
            guarded(self.first_met)()

    def tell(self) -> None:
        """For when there is something to compile in."""
        if self.is_there:
            explain(_BY_EVENTS)

    def _on_setprofile(self) -> None:
        if (caller := audited_frame()) and not is_agent_frame(caller):
            self.meet(sees_us=True)

    def _register_screened(self, tool: int, event: int, callback: Any, /) -> Any:
        is_native = type(callback) is BuiltinFunctionType  # a profiler, whose figures a screen would spoil
        if callback is not None:
            self.meet(sees_us=is_native)
        screened = callback if callback is None or is_native else _Screened(callback)
        before = self.register_callback(tool, event, screened)
        return before.callback if type(before) is _Screened else before


class _Screened:
    """It chooses as Python looks `__call__` up, since a callback finds its frame by `sys._getframe(1)`."""

    def __init__(self, callback: Callable[..., object]) -> None:
        self.callback = callback

    @property
    def __call__(self) -> Callable[..., object]:
        return (lambda *_: None) if is_unseen(sys._getframe(1)) else self.callback


def audited_frame() -> FrameType | None:
    """For a listener of audit events."""
    return sys._getframe(3).f_back  # past the listener, the guard and the audit hook
