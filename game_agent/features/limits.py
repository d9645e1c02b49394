"""Tells the host of each limit that the game meets, and watches for those that no other part sees."""

from threading import get_ident

from ..engines.services import EngineServices
from ..runtime.hooks import Hooks
from ..runtime.limits import explain, limits
from ..runtime.outbox import Outbox
from ..runtime.patcher import Patcher
from ..runtime.standstill import fair_lap
from ..runtime.threads import game_frames, overflow

_UNSERVED_SECONDS = 1.0
_UNSERVED = (
    "the thread that draws is inside one long call, "
    "so until that returns the window does not answer and keeps the pointer"
)
_LESS_STACK = (
    "a RecursionError came through a function that Hitstop stands in for, such as a clock; such a call needs "
    "a few more frames than in a plain run, which a higher `sys.setrecursionlimit` gives it"
)


def tell_limits(hooks: Hooks, outbox: Outbox, services: EngineServices) -> None:
    told: dict[str, object] = {}  # to this host

    def tell_host() -> bool:
        if not outbox.has_host:
            return False
        for limit in list(limits.met):
            if told.setdefault(limit, mark := object()) is mark:
                outbox.notify(limit)
        return True

    def on_host(is_new: bool) -> None:
        if is_new:
            told.clear()
        tell_host()

    patcher = Patcher(until=hooks.detached)
    patcher.replace(limits, "tell_host", tell_host)
    hooks.host_joined.add(on_host)
    hooks.poll.add(lambda _: _tell_of_overflow())
    hooks.stop_begins.add(_tell_of_overflow)
    hooks.exiting.add(_tell_of_overflow)
    _WindowWatch(hooks, services)


def _tell_of_overflow() -> None:
    if overflow.has_passed_stand_in:
        explain(_LESS_STACK)


class _WindowWatch:
    """Only the thread that draws can serve the window, and only once a stop holds it."""

    def __init__(self, hooks: Hooks, services: EngineServices) -> None:
        self._services = services
        self._halted: set[int] = set()
        self._unserved_for = 0.0
        hooks.stop_begins.add(lambda: hooks.poll.add(self._poll))
        hooks.stop_ends.add(lambda: hooks.poll.remove(self._poll))
        hooks.stop_ends.add(lambda: setattr(self, "_unserved_for", 0.0))
        hooks.thread_halts.add(lambda: self._halted.add(get_ident()))
        hooks.thread_resumes.add(lambda: self._halted.discard(get_ident()))

    def _poll(self, elapsed: float) -> None:
        services = self._services
        if services.window_thread in self._halted or not any(services.size):
            self._unserved_for = 0.0
            return
        before, self._unserved_for = self._unserved_for, self._unserved_for + fair_lap(elapsed)
        if before <= _UNSERVED_SECONDS < self._unserved_for and services.window_thread in game_frames():
            explain(_UNSERVED)
