"""Which tick's input a test is at. It moves with the game's ticks, or by itself if the game waits for it."""

import _thread
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Condition, get_ident

from ...world.clocks import true_time
from ...world.gate import gate
from ...world.ticks import ticks

_PATIENCE_SECONDS = 2.0  # for other threads, at a tick's end
_LEAST_PATIENCE_SECONDS = 0.01
_NAP_SECONDS = 0.0005
_plain_sleep = time.sleep


class FeedClock:
    def __init__(self) -> None:
        self.tick = 0
        self.is_watched = True  # for a game that stands still
        self.is_closed = False  # a retry has arrived, so nothing waits for a tick any more
        self._main = get_ident()
        self._changed = Condition()
        self._waiting: dict[int, float] = {}  # the tick that each thread waits for
        self._blocked: dict[int, object] = {}  # on a lock, a queue or another thread
        self._patience = _PATIENCE_SECONDS

    @property
    def leader(self) -> int:
        """The thread that ends ticks, and so must never wait for one."""
        return ticks.thread or self._main

    @property
    def awaited(self) -> float | None:
        return min(list(self._waiting.values()), default=None)

    def advance(self, tick: int) -> None:
        with self._changed:
            self.tick = max(self.tick, tick)
            self._release(lambda awaited: awaited <= self.tick)

    def release_all(self) -> None:
        with self._changed:
            self._release(lambda awaited: True)

    def close(self) -> None:
        self.is_closed = True
        self.release_all()

    def wait_for(self, tick: float = math.inf) -> None:
        with self._changed:
            if tick > self.tick and not self.is_closed:
                self._waiting[ident := get_ident()] = tick
                self._changed.wait_for(lambda: ident not in self._waiting)

    @contextmanager
    def blocked_on(self, thing: object) -> Iterator[None]:
        self._blocked[get_ident()] = thing
        try:
            yield
        finally:
            self._blocked.pop(get_ident(), None)

    def let_threads_catch_up(self, progress: Callable[[], int]) -> None:
        """Ticks take no time here, so the input would otherwise run away from a thread that loads a level."""
        deadline, before = true_time() + self._patience, None
        while len(gate.lanes) > 1 and (before != progress() or not self._are_others_waiting()):
            if true_time() > deadline:
                self._patience = max(self._patience / 2, _LEAST_PATIENCE_SECONDS)
                return
            before = progress()
            _plain_sleep(_NAP_SECONDS)

    def _are_others_waiting(self) -> bool:
        others = gate.lanes.keys() - self._waiting.keys() - {get_ident()}
        blocked = self._blocked.copy()
        return all(ident in blocked and not _is_free(blocked[ident]) for ident in others)

    def _release(self, is_due: Callable[[float], bool]) -> None:
        self._waiting = {ident: tick for ident, tick in self._waiting.items() if not is_due(tick)}
        self._changed.notify_all()


def _is_free(thing: object) -> bool:
    """So the thread that waits for it is about to run."""
    if type(thing) is _thread.LockType:
        return not thing.locked()
    return isinstance(thing, SimpleQueue) and not thing.empty()
