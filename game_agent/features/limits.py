"""Tells the host of each limit that the game meets, and watches for those that no other part sees."""

import os
import shlex
import stat
import sys
from collections.abc import Callable
from contextlib import suppress
from threading import get_ident

from ..engines.services import EngineServices
from ..runtime.hooks import Hooks
from ..runtime.limits import explain, limits
from ..runtime.outbox import Outbox
from ..runtime.patcher import Patcher
from ..runtime.standstill import fair_lap
from ..runtime.threads import InAgent, game_frames
from ..world.gate import gate
from ..world.sources.files.disk import real_fstat

_UNSERVED_SECONDS = 1.0
_UNSERVED = (
    "the thread that draws is inside one long call, "
    "so until that returns the window does not answer and keeps the pointer"
)
_READS_INPUT = "the game reads its standard input; `input TEXT` gives it a line, and `eof` ends it"


def tell_limits(hooks: Hooks, outbox: Outbox, services: EngineServices, *, is_started_by_host: bool) -> None:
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
    _WindowWatch(hooks, services)
    if is_started_by_host:
        patcher.audit("builtins.input", _on_input)
        patcher.after_import("curses", lambda curses: patcher.wrap(curses, "initscr", _open_terminal))


def _on_input(prompt: object) -> None:
    with suppress(OSError):
        if not gate.is_replay and stat.S_ISFIFO(real_fstat(0).st_mode):
            explain(_READS_INPUT)


def _open_terminal(initscr: Callable[[], object]) -> object:
    with InAgent():
        if "+debuggerhostname" in sys.orig_argv and not os.isatty(0):
            game = shlex.join(sys.orig_argv[: sys.orig_argv.index("+debuggerhostname")])
            explain(
                "curses needs a terminal of its own. Quit, run `hitstop` here, and in another terminal: "
                f"{game} +debuggerhostname localhost +debuggerport 8000"
            )
    return initscr()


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
        if services.thread in self._halted or not any(services.size):
            self._unserved_for = 0.0
            return
        before, self._unserved_for = self._unserved_for, self._unserved_for + fair_lap(elapsed)
        if before <= _UNSERVED_SECONDS < self._unserved_for and services.thread in game_frames():
            explain(_UNSERVED)
