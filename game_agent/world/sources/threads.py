"""Threads: each gets a lane, and whatever one hands to another has its place in the order."""

import _thread
import sys
import threading
from collections import deque
from itertools import count, islice
from queue import Empty, SimpleQueue
from typing import Any
from weakref import WeakKeyDictionary

from ...runtime.cpython.stack_room import set_depth
from ...runtime.faults import as_game
from ...runtime.threads import hide_our_frames
from ..gate import gate
from ..looks import real_call
from ..source import Call, Nature, Source
from ..tape import Lane

THREAD_STARTS = "the start of a thread"
_HANDOVER_SECONDS = 10  # a thread that has ended still takes a moment to let go of its lock
_MOST_TAKERS = 256
_numbers = count(1)
_queued: WeakKeyDictionary[SimpleQueue[Any], deque[int]] = WeakKeyDictionary()  # the ids of each one's items
_id = id


class _OrderedSet(dict[object, None]):
    """As much of a set as `threading` uses for the locks that it waits for at the exit."""

    add = dict.setdefault

    def discard(self, item: object) -> None:
        self.pop(item, None)

    def difference_update(self, items: list[object]) -> None:
        for item in items:
            self.discard(item)


def declare() -> None:
    for name in ("start_new_thread", "start_joinable_thread"):
        if plain := getattr(_thread, name, None):
            gate.patcher.stand_in(_thread, name, _starter(plain))
    # A `Condition` binds these when it is made, which may be before the first thread starts.
    for kind in (_thread.LockType, _thread.RLock):
        declare_shared(kind, "acquire", save=_save_taking, load=_take_lock)
        declare_shared(kind, "release", load=real_call, leads=True)
    declare_shared(_thread.RLock, "_acquire_restore", load=real_call)
    declare_shared(_thread.RLock, "_release_save", load=real_call, leads=True)
    declare_shared(SimpleQueue, "get", save=_place_in_queue, load=_get)
    for name in ("put", "put_nowait"):
        declare_shared(SimpleQueue, name, save=_note_item, load=real_call, leads=True)


def _declare_the_rest() -> None:
    """These would only slow a game that has one thread."""
    for kind in (_thread.LockType, _thread.RLock):
        _declare_entering(kind)
        declare_shared(kind, "__exit__", load=real_call, leads=True)
        declare_shared(kind, "locked")
    declare_shared(SimpleQueue, "get_nowait", save=_place_in_queue, load=_get)
    declare_shared(SimpleQueue, "empty")
    declare_shared(SimpleQueue, "qsize")
    declare_shared(threading.Event, "is_set")
    if (locks := vars(threading).get("_shutdown_locks")) is not None:  # before 3.13; it stays for good
        vars(threading)["_shutdown_locks"] = _OrderedSet.fromkeys(locks)
    if handle := getattr(_thread, "_ThreadHandle", None):
        declare_shared(handle, "is_done")
        declare_shared(handle, "join", save=_save_joining, load=_join)


def declare_shared(kind: type, name: str, **details: Any) -> None:
    label = f"{kind.__name__.strip('_')}.{name}"
    when = None if gate.tape and gate.tape.is_test else _has_threads  # a test has to see a lone thread wait
    gate.declare(kind, name, Source(label, Nature.ORDER, when=when, **details))


def in_order(name: str, plain: Call, when: Call | None = None) -> Call:
    """For a step that never waits, on something that threads share with no lock."""
    return gate.through(
        Source(name, Nature.ORDER, when=when or _has_threads, load=real_call, leads=True), plain
    )


def _declare_entering(kind: Any) -> None:
    """A plain `with` has no gap after it takes its lock. In ours a signal's handler may raise."""
    plain, release = kind.__enter__, kind.release

    def take(taken: list[bool], *args: Any, **kwargs: Any) -> bool:
        if len(args) != 1 or kwargs:
            return bool(plain(*args, **kwargs))
        taken.extend(map(plain, args))  # all in C, so no handler runs between the two steps
        return taken[0]

    def load(was_taken: bool, call: Call, taken: list[bool], lock: Any, *args: Any, **kwargs: Any) -> bool:
        return _take_lock(was_taken, call, lock)

    source = Source(f"{kind.__name__}.__enter__", Nature.ORDER, load=load)
    gate_, getframe = gate, sys._getframe  # as globals they would be gone at shutdown

    def enter(*args: Any, **kwargs: Any) -> Any:
        if not (gate_.tape and gate_.has_threads and gate_.lane_behind(getframe().f_back)):
            return plain(*args, **kwargs)
        taken: list[bool] = []
        try:
            return gate_.read(source, take, taken, *args, **kwargs)
        except BaseException as error:
            if taken:
                release(args[0])
            hide_our_frames(error)
            raise

    gate.patcher.stand_in(kind, "__enter__", enter)


def _has_threads(*args: object, **kwargs: object) -> bool:
    return gate.has_threads


def _note_item(result: None, queue: SimpleQueue[Any], item: object, *args: Any, **kwargs: Any) -> None:
    _queued.setdefault(queue, deque()).append(_id(item))


def _place_in_queue(item: object, queue: SimpleQueue[Any], *args: Any, **kwargs: Any) -> int:
    """0, unless another thread has got an earlier item and has yet to write that down."""
    queued = _queued.get(queue)
    if not queued or _id(item) not in islice(queued, _MOST_TAKERS):
        return 0
    place = queued.index(_id(item))
    del queued[place]
    return place


def _get(place: int, call: Call, queue: SimpleQueue[Any], /, *args: Any, **kwargs: Any) -> Any:
    try:
        items = [
            queue.get(True, _HANDOVER_SECONDS) for _ in range(max(queue.qsize(), place + 1) if place else 1)
        ]
    except Empty:
        _give_up("a queue lacks an item that the recorded run got")
        raise
    item = items.pop(place)
    for other in items:
        queue.put(other)
    return item


def _give_up(why: str) -> None:
    if tape := gate.tape:
        tape.give_up(why)


def _save_taking(was_taken: bool, lock: object, /, blocking: bool = True, timeout: float = 0) -> bool | float:
    """True, or the seconds that it has waited in vain."""
    return was_taken or float(timeout)


def _save_joining(_: None, handle: Any, timeout: float | None = None, /) -> bool | float:
    return bool(handle.is_done()) or float(timeout or 0)


def _take_lock(saved: bool | float, call: Call, lock: Any, /, *args: Any, **kwargs: Any) -> bool:
    if (was_taken := saved is True) and not lock.acquire(True, _HANDOVER_SECONDS):
        _give_up("a lock that the recorded run got is not free")
    return was_taken


def _join(saved: bool | float, join: Call, handle: Any, *timeout: object) -> None:
    if saved is True:
        join(handle, _HANDOVER_SECONDS)
        if not handle.is_done():
            _give_up("a thread that had ended in the recorded run goes on")


def _starter(plain: Call) -> Call:
    new_number = gate.through(Source(THREAD_STARTS, Nature.ORDER), lambda: next(_numbers))

    def start(function: Any, /, *args: Any, **kwargs: Any) -> Any:
        try:
            if callable(function) and gate.lane_behind(sys._getframe().f_back):
                if not gate.has_threads:
                    _declare_the_rest()
                    gate.has_threads = True
                    gate.threads_begin()
                function = _InLane(function, Lane(as_game(new_number), getattr(function, "__self__", None)))
            return plain(function, *args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            raise

    return start


class _InLane:
    def __init__(self, function: Call, lane: Lane) -> None:
        self._function, self._lane = function, lane

    def __repr__(self) -> str:
        return repr(self._function)  # Python shows it with an error that ends the thread

    def __call__(self, /, *args: Any, **kwargs: Any) -> None:
        ident, lane = _thread.get_ident(), self._lane
        lane.is_inside = True
        gate.lanes[ident] = lane
        gate.idents.add(ident)
        try:
            if tape := gate.tape:
                tape.thread_begins(lane)
            if gate.retry and gate.is_catching_up:
                gate.retry.feeder.thread_begins(lane)
            set_depth(-1)  # this frame and the next are ours
            lane.is_inside = False
            as_game(self._function, *args, **kwargs)
        except BaseException as error:
            hide_our_frames(error)
            if sys.version_info >= (3, 13) or isinstance(error, SystemExit) or not _has_own_hook():
                raise
            _tell_hook(error, self._function)
        finally:
            lane.is_inside = True
            if tape := gate.tape:
                tape.thread_ends(lane)
            if gate.retry and gate.is_catching_up:
                gate.retry.feeder.thread_ends(lane)
            gate.lanes.pop(ident, None)


def _has_own_hook() -> bool:
    return getattr(sys, "unraisablehook", None) not in (None, sys.__unraisablehook__)


def _tell_hook(error: BaseException, function: Call) -> None:
    """Before 3.13 Python would give it our wrapper, as the function that the thread was started by."""
    kind: Any = next(it for it in tuple.__subclasses__() if it.__name__ == "UnraisableHookArgs")
    hook = sys.unraisablehook
    try:
        text = "Exception ignored in thread started by"
        lost = kind((type(error), error, error.__traceback__, text, function))
        sys.audit("sys.unraisablehook", hook, lost)  # as Python does, and so the game stops at the raise
        as_game(hook, lost)
    except BaseException as failure:
        hide_our_frames(failure)
        text = "Exception ignored in sys.unraisablehook"
        sys.__unraisablehook__(kind((type(failure), failure, failure.__traceback__, text, hook)))
