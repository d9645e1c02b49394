"""What a thread is about to wait for, so that a fed run can tell without waiting whether it would block."""

import _thread
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any, NamedTuple

from ....world.source import Source


class Blocking(NamedTuple):
    is_free: Callable[[], bool]  # any thread may ask
    seconds: float | None = None  # its timeout
    at_once: tuple[object, ...] = ()  # the arguments of the same call with a timeout of 0


def blocking_of(source: Source, args: Any, kwargs: Any) -> Blocking | None:
    """On the thread that makes the call. None for one that cannot block, or that will be refused."""
    try:
        return _BY_METHOD[source.name.rpartition(".")[2]](*args, **kwargs)
    except (KeyError, TypeError):
        return None


def end_of(thread: object) -> Callable[[], bool]:
    """For a `Thread`. Its `is_alive` would change what it reads later, before Python 3.13."""
    if lock := getattr(thread, "_tstate_lock", None):
        return partial(_is_unlocked, lock)
    handle = getattr(thread, "_os_thread_handle", None) or getattr(thread, "_handle", None)
    return getattr(handle, "is_done", lambda: True)


def _acquire(lock: Any, /, blocking: bool = True, timeout: float = -1) -> Blocking | None:
    is_owned = isinstance(lock, _thread.RLock) and lock._is_owned()  # type: ignore[attr-defined]
    if not blocking or is_owned or (timeout < 0 and timeout != -1):
        return None
    return Blocking(partial(_is_unlocked, lock), timeout if timeout >= 0 else None, (lock, True, 0))


def _get(queue: SimpleQueue[Any], /, block: bool = True, timeout: float | None = None) -> Blocking | None:
    if not block or (timeout is not None and timeout < 0):
        return None
    return Blocking(lambda: not SimpleQueue.empty(queue), timeout, (queue, True, 0))


def _join(handle: Any, timeout: float | None = None, /) -> Blocking:
    return Blocking(handle.is_done, None if timeout is None or timeout < 0 else timeout, (handle, 0))


def _is_unlocked(lock: Any) -> bool:
    if not isinstance(lock, _thread.RLock):
        return not lock.locked()
    if lock._is_owned() or not lock.acquire(False):  # type: ignore[attr-defined]
        return False
    lock.release()
    return True


_BY_METHOD: dict[str, Callable[..., Blocking | None]] = {
    "acquire": _acquire,
    "__enter__": lambda taken, lock: _acquire(lock),
    "_acquire_restore": lambda lock, state: _acquire(lock),
    "get": _get,
    "join": _join,
}
