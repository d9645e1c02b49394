"""Which tick's input a fed run is at, and which of its threads runs.

One runs at a time, from one reading to the next. Each of the others waits with a place in the recording, and
the earliest that can go on does. So no thread's speed decides anything.
"""

import _thread
import math
import time
from collections.abc import Callable
from threading import get_ident
from typing import NamedTuple

from ....runtime import forks
from ....runtime.threads import spawn
from ....world.gate import gate
from ....world.ticks import ticks
from ..turns import MAIN
from .supply import NEVER, Place

_MOST_EARLY_TURNS = 10_000  # with no input between them. Then the game is taken to wait for good.
_NAP_SECONDS, _NAPS = 0.001, 10_000
_plain_sleep = time.sleep


class Wait(NamedTuple):
    place: Place
    is_ready: Callable[[], bool] = lambda: True
    limit: Place | None = None  # at which it goes on though it is not ready
    is_for_input: bool = False  # if no other thread can run, the ticks before its place pass


class FeedClock:
    """Threads go by the numbers of their lanes."""

    def __init__(self) -> None:
        self.tick = 0
        self.turns = 0  # so far
        self.is_watched = True  # for a game that stands still
        self.is_closed = False  # a retry has arrived, so nothing waits any more
        self._main = get_ident()
        self._lock = forks.new_lock()
        self._running = {MAIN}
        self._overtaken: dict[int, Place] = {}  # they run too, and hold up only what comes after that place
        self._waiting: dict[int, tuple[Wait, _thread.LockType]] = {}
        self._early_turns = 0

    @property
    def leader(self) -> int:
        """The ident of the thread that ends ticks, and so must never wait for one."""
        return ticks.thread or self._main

    @property
    def leading_lane(self) -> int:
        return lane.number if (lane := gate.lanes.get(self.leader)) else -1

    @property
    def running(self) -> set[int]:
        with self._lock:
            return {*self._running, *self._overtaken}

    @property
    def end_of_tick(self) -> Place:
        return self.tick, math.inf

    @property
    def is_stuck(self) -> bool:
        """Every thread waits, and none can go on."""
        with self._lock:
            self._choose()
            return not (self._running or self._overtaken)

    def advance(self, tick: int) -> None:
        self.tick, self._early_turns = max(self.tick, tick), 0

    def note_progress(self) -> None:
        self._early_turns = 0

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            for thread in list(self._waiting):
                self._wake(thread)

    def add(self, thread: int) -> None:
        """Just before it starts. Nobody else gets a turn until it waits for its own."""
        with self._lock:
            self._running.add(thread)

    def wait(self, thread: int, wait: Wait) -> None:
        (turn := _thread.allocate_lock()).acquire()
        with self._lock:
            if self.is_closed:
                return
            self._waiting[thread] = wait, turn
            self._stand_still(thread)
        turn.acquire()

    def leave(self, thread: int, is_gone: Callable[[], bool]) -> None:
        """A thread that has ended takes a moment until `join` and `is_alive` say so."""

        def see_off() -> None:
            for _ in range(_NAPS):
                if is_gone():
                    break
                _plain_sleep(_NAP_SECONDS)
            with self._lock:
                self._stand_still(thread)

        spawn(see_off)

    def overtake(self, places: dict[int, Place]) -> bool:
        """Who runs may be waiting for another, in a way that the gate does not see. True if one goes on."""
        with self._lock:
            if places.keys() != self.running:  # they have moved meanwhile
                return False
            self._overtaken = places.copy()
            self._running.clear()
            self._choose()
            return bool(self._running)

    def _stand_still(self, thread: int) -> None:
        self._running.discard(thread)
        self._overtaken.pop(thread, None)
        self._choose()

    def _choose(self) -> None:
        if self._running:
            return
        places = [(it.place if it.is_ready() else it.limit, who) for who, (it, _) in self._waiting.items()]
        place, thread = min(((place, who) for place, who in places if place), default=(None, MAIN))
        if not place or place > min(self._overtaken.values(), default=NEVER):
            return
        if place[0] > self.tick:  # the game waits for what came in a later tick
            self._early_turns = 0 if thread == self.leading_lane else self._early_turns + 1
            if self._early_turns > _MOST_EARLY_TURNS:
                return
            if self._waiting[thread][0].is_for_input:
                self.advance(int(place[0]))
        self.turns += 1
        self._running.add(thread)
        self._wake(thread)

    def _wake(self, thread: int) -> None:
        self._waiting.pop(thread)[1].release()
