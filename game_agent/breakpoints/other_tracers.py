"""Hears of a tool such as pdb or coverage.py, which would see the lines that are compiled in."""

import sys
from collections.abc import Callable
from threading import get_ident

from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from ..runtime.threads import in_agent

_FOLLOW_LINES = ("bdb", "coverage")  # of those on `sys.monitoring`, which a profiler uses too
_BY_EVENTS = (
    "another tool traces the game, so breakpoints and watches go by events from now on, which is slower; "
    "in a call that had begun, that tool may still see them as lines numbered from 1,000,000"
)
_STILL_COMPILED = (
    "another tool traces the game, and sees each compiled-in breakpoint as a line numbered from 1,000,000; "
    "from Python 3.12 the monitoring engine works beside it"
)


class OtherTracers:
    def __init__(self, patcher: Patcher, on_first: Callable[[], object], *, shares_hook: bool) -> None:
        """If ours `shares_hook` with them, events would miss what a trigger does not."""
        self.is_there = sys.gettrace() is not None
        self._on_first, self._shares_hook = on_first, shares_hook
        patcher.audit("sys.settrace", self._on_settrace)
        patcher.audit("sys.monitoring.register_callback", self._on_callback)

    @property
    def forbid_compiling(self) -> bool:
        return self.is_there and not self._shares_hook

    def tell(self) -> None:
        """For when there is something to compile in."""
        if self.is_there:
            explain(_STILL_COMPILED if self._shares_hook else _BY_EVENTS)

    def _on_settrace(self) -> None:
        """Python raises the same event, in any frame, when it drops a trace function that has raised."""
        package, names = _caller()
        is_ours = package == "hitstop" or (package == "threading" and self._shares_hook)
        if package == "coverage" or ("settrace" in names and not is_ours):
            self._meet()

    def _on_callback(self, callback: object) -> None:
        if _caller()[0] in _FOLLOW_LINES:
            self._meet()

    def _meet(self) -> None:
        if not self.is_there and get_ident() not in in_agent:
            self.is_there = True
            self._on_first()


def _caller() -> tuple[str, tuple[str, ...]]:
    """Its package, and the names that it uses."""
    if not (frame := sys._getframe(3).f_back):  # past the listener, the guard and the audit hook
        return "", ()
    return str(frame.f_globals.get("__name__")).partition(".")[0], frame.f_code.co_names
