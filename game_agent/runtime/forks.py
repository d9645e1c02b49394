"""The one fork routine: still our work, let the fork happen, and repair the child.

A child has only the thread that forked, so any lock that another thread held would stay taken for good.
"""

import os
import re
import sys
import threading
from enum import Enum, auto
from threading import RLock
from typing import Any
from weakref import WeakSet

from . import faults, hidden_filters
from .hooks import Hook
from .threads import agent_threads, in_agent

_WARNING = hidden_filters.OwnFilter(
    ("ignore", re.compile(r"This process \(pid=\d+\) is multi-threaded"), DeprecationWarning, None, 0)
)
_POLLS_TO_TIDY = 20


class Child(Enum):
    GAME = auto()  # it goes on with the game's code
    PROGRAM = auto()  # it is about to start another program, or the user's expression made it


repair: Hook[[]] = Hook()  # in the child: forget what belongs to the parent
repaired: Hook[[Child]] = Hook()  # in the child, after that

_locks: WeakSet[Any] = WeakSet()
_awaited: WeakSet[Any] = WeakSet()
_this_fork = threading.local()
_polls_to_tidy = 0


def new_lock(*, delays_fork: bool = False) -> RLock:
    """A lock that is free in a child. `delays_fork` is for state that must not be copied half changed."""
    lock = RLock()
    _locks.add(lock)
    if delays_fork:
        _awaited.add(lock)
    return lock


def poll(elapsed: float) -> None:
    """Python warns of threads after our hooks have run, so the filter has to outlast them."""
    global _polls_to_tidy
    if _polls_to_tidy:
        _polls_to_tidy -= 1
        if not _polls_to_tidy:
            hidden_filters.remove(_WARNING)


def _before() -> None:
    global _polls_to_tidy
    _this_fork.locks = list(_awaited)
    for lock in _this_fork.locks:
        lock.acquire()
    _polls_to_tidy = _POLLS_TO_TIDY
    if agent_threads and threading.active_count() == 1:
        hidden_filters.add(_WARNING)  # a plain run would have had one thread, and no warning


def _release() -> None:
    for lock in vars(_this_fork).pop("locks", ()):
        lock.release()


def _in_child() -> None:
    caller, ident = sys._getframe().f_back, threading.get_ident()
    is_launcher = caller is not None and caller.f_globals.get("__name__") in ("subprocess", "pty")
    child = Child.PROGRAM if is_launcher or ident in in_agent else Child.GAME
    agent_threads.clear()
    in_agent.intersection_update({ident})
    _release()
    for lock in _locks:
        if not lock._is_owned():
            lock._at_fork_reinit()
    faults.guarded(repair)()
    faults.guarded(repaired)(child)


if sys.platform != "win32":
    os.register_at_fork(before=_before, after_in_parent=_release, after_in_child=_in_child)
