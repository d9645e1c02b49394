"""Tells that a stop does not hold the game's children, or its parent."""

import os
import sys
from collections.abc import Callable
from threading import get_ident

from ...runtime.hooks import Hooks
from ...runtime.limits import explain, limits
from ...runtime.patcher import Patcher
from ...runtime.project import Project
from ...runtime.threads import in_agent, started_threads
from ...world.clocks import GameClock
from ...world.gate import gate
from .hidden import children_of, command_of

_RUNS_ON = (
    "the game has a child process, whose clocks and timeouts run on through a stop; "
    "`together on` pauses one that has joined, and `realtime on` keeps the game's time with any other"
)
_PARENT_RUNS_ON = (
    "the parent's clocks and timeouts run on through a child's stop, unless `together on` pauses it"
)
_HELPER = b"multiprocessing.resource_tracker"  # it has no timeout
_STARTS = ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.spawn", "_winapi.CreateProcess")


def tell_of_running_family(hooks: Hooks, clock: GameClock, project: Project) -> None:
    has_child = _has_child if sys.platform == "linux" else _hear_of_children(Patcher(until=hooks.detached))

    def on_stop() -> None:
        if gate.is_replay or not clock.is_frozen:
            return
        if project.name.endswith(" (child)"):
            explain(_PARENT_RUNS_ON)
        if _RUNS_ON not in limits.met and has_child():
            explain(_RUNS_ON)

    hooks.stop_begins.add(on_stop)


def _has_child() -> bool:
    """By thread, since one of the agent's may be starting the spawner."""
    threads = [thread.native_id for thread in started_threads()]
    commands = [command_of(child) for thread in threads for child in children_of(os.getpid(), thread)]
    return any(command and _HELPER not in command for command in commands)


def _hear_of_children(patcher: Patcher) -> Callable[[], bool]:
    """Where the system does not list them, one that has ended counts too."""
    starters: set[int] = set()

    def on_start(*details: object) -> None:
        if get_ident() not in in_agent:
            starters.add(get_ident())

    for event in _STARTS:
        patcher.audit(event, on_start)
    # On macOS `multiprocessing` raises none of those events.
    return lambda: bool(starters or getattr(sys.modules.get("multiprocessing.process"), "_children", ()))
