"""In a replay one thread runs at a time, and the recorded order says which.

That order fixes each reading, but not where the code between two readings ran. The main thread runs on as
soon as its reading is over. Any other waits until its next entry is due, because a worker mostly shows its
result last, just before it sleeps, takes a lock or ends. So even a plain flag is usually seen at the right
tick, and every replay of one recording is the same.
"""

from collections.abc import Callable
from threading import Condition, RLock, get_native_id

from ....recording.entries import Entry
from ...runtime.hooks import Hook
from ...runtime.own_time import OwnTime
from .schedule import Schedule

MAIN = 0
_PATIENCE_SECONDS = 0.5
_LEAST_PATIENCE_SECONDS = 0.005
_NAP_SECONDS = 0.05
_LOST_SECONDS = 10  # for a thread that is due, and does not come


class Turns:
    def __init__(self, schedule: Schedule) -> None:
        self.is_paused: Callable[[], bool] = lambda: False  # by the debugger, so nobody's patience runs out
        self.thread_waits: Hook[[]] = Hook()  # on that thread, before another may run
        self._schedule = schedule
        self._running = {MAIN: get_native_id()}
        self._overtaken: dict[int, int] = {}  # they run too, but nobody waits for them any more
        self._deferred: set[int] = set()  # they have code to run before their next reading
        self._lock = RLock()
        self._waiting: dict[int, Condition] = {}  # one each, or every handover would wake every thread
        self._handovers = 0
        self._patience = _PATIENCE_SECONDS

    def wait(self, thread: int) -> Entry | None:
        """Until this thread's entry is next.

        Only the main thread returns otherwise: with None at the end, or with the entry of a lost thread.
        """
        return self._wait(thread, may_leave_early=False)

    def defer(self, thread: int) -> None:
        """After a reading, or before a thread's first line."""
        if thread != MAIN:
            self._deferred.add(thread)
            self._wait(thread, may_leave_early=True)
            self._deferred.discard(thread)

    def leave(self, thread: int) -> None:
        self.thread_waits()
        with self._lock:
            self._stand_still(thread)
            self._waiting.pop(thread, None)

    def _stand_still(self, thread: int) -> None:
        self._running.pop(thread, None)
        self._overtaken.pop(thread, None)
        if not self._is_due(thread):
            self._handovers += 1
            head = self._schedule.head()
            for each in [head.thread] if head else self._waiting:
                if each in self._waiting:
                    self._waiting[each].notify()

    def _wait(self, thread: int, *, may_leave_early: bool) -> Entry | None:
        self.thread_waits()
        with self._lock:
            self._stand_still(thread)
            if thread not in self._waiting:
                self._waiting[thread] = Condition(self._lock)
            idle_seconds, held_up = 0.0, OwnTime()
            while (self._running or not self._is_due(thread)) and idle_seconds < _LOST_SECONDS:
                progress, nap = self._progress, min(self._patience, _NAP_SECONDS)
                if self._waiting[thread].wait(nap) or progress != self._progress or self.is_paused():
                    idle_seconds, held_up = 0.0, OwnTime()
                elif not (self._running or self._overtaken):
                    idle_seconds += nap * (thread == MAIN)
                elif may_leave_early or self._is_due(thread):
                    held_up.add_nap(nap, *(self._running or self._overtaken).values())
                    if held_up.seconds >= self._patience:
                        self._overtake()
                        break
            self._running[thread] = get_native_id()
            return self._schedule.head()

    @property
    def _progress(self) -> int:
        return self._schedule.taken + self._handovers

    def _overtake(self) -> None:
        """The thread that runs may be waiting for this one, in a way that the gate does not see."""
        self._patience = max(self._patience / 2, _LEAST_PATIENCE_SECONDS)
        self._overtaken |= self._running
        self._running.clear()

    def _is_due(self, thread: int) -> bool:
        if head := self._schedule.head():
            return thread == head.thread
        # The recorded game may have been stopped in that code, so it runs before the end.
        return thread in self._deferred or (thread == MAIN and not self._deferred)
