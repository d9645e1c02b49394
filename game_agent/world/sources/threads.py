"""Threads: each gets a lane, and whatever one hands to another has its place in the order."""

import _thread
import itertools
import sys
import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from ...runtime.faults import as_game
from ...runtime.threads import hide_our_frames
from ..gate import gate
from ..source import Call, Nature, Source
from ..tape import Lane

THREAD_STARTS = "the start of a thread"
_HANDOVER_SECONDS = 10  # a thread that has ended still takes a moment to let go of its lock
_numbers = itertools.count(1)


def declare() -> None:
    for name in ("start_new_thread", "start_joinable_thread"):
        if plain := getattr(_thread, name, None):
            gate.patcher.stand_in(_thread, name, _starter(plain))
    # A `Condition` binds these when it is made, which may be before the first thread starts.
    for kind in (_thread.LockType, _thread.RLock):
        _declare(kind, "acquire", load=_take_lock)
        _declare(kind, "release", load=_do, leads=True)
    _declare(_thread.RLock, "_acquire_restore", load=_do)
    _declare(_thread.RLock, "_release_save", load=_do, leads=True)
    _declare(SimpleQueue, "get", save=_nothing, load=_do)
    for name in ("put", "put_nowait"):
        _declare(SimpleQueue, name, load=_do, leads=True)


def _declare_the_rest() -> None:
    """These would only slow a game that has one thread."""
    for kind in (_thread.LockType, _thread.RLock):
        _declare(kind, "__enter__", load=_take_lock)
        _declare(kind, "__exit__", load=_do, leads=True)
        _declare(kind, "locked")
    _declare(SimpleQueue, "get_nowait", save=_nothing, load=_do)
    _declare(SimpleQueue, "empty")
    _declare(SimpleQueue, "qsize")
    _declare(threading.Event, "is_set")
    if handle := getattr(_thread, "_ThreadHandle", None):
        _declare(handle, "is_done")
        _declare(handle, "join", save=lambda _, handle, *timeout: handle.is_done(), load=_join)


def _declare(kind: type, name: str, **details: Any) -> None:
    label = f"{kind.__name__.strip('_')}.{name}"
    gate.declare(kind, name, Source(label, Nature.ORDER, when=_has_threads, **details))


def _has_threads(*args: object, **kwargs: object) -> bool:
    return gate.has_threads


def _nothing(*args: object, **kwargs: object) -> None:
    return None


def _do(data: object, call: Call, /, *args: Any, **kwargs: Any) -> Any:
    return call(*args, **kwargs)


def _take_lock(was_taken: bool, call: Call, lock: Any, /, *args: Any, **kwargs: Any) -> bool:
    if was_taken and not lock.acquire(True, _HANDOVER_SECONDS) and gate.tape:
        gate.tape.give_up("a lock that the recorded run got is not free")
    return was_taken


def _join(was_done: bool, join: Call, handle: object, *timeout: object) -> None:
    if was_done:
        join(handle)


def _starter(plain: Call) -> Call:
    new_number = gate.through(Source(THREAD_STARTS, Nature.ORDER), lambda: next(_numbers))

    def start(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            if callable(function) and gate.lane_behind(sys._getframe().f_back):
                if not gate.has_threads:
                    _declare_the_rest()
                    gate.has_threads = True
                function = _in_lane(function, Lane(as_game(new_number)))
            return plain(function, *args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise

    return start


def _in_lane(function: Call, lane: Lane) -> Callable[..., None]:
    def run(*args: Any, **kwargs: Any) -> None:
        ident = _thread.get_ident()
        lane.is_inside = True
        gate.lanes[ident] = lane
        try:
            if tape := gate.tape:
                tape.thread_begins(lane)
            lane.is_inside = False
            as_game(function, *args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise
        finally:
            lane.is_inside = True
            if tape := gate.tape:
                tape.thread_ends(lane)
            gate.lanes.pop(ident, None)

    return run
