"""Keeps a fed run's threads in the recorded order, as far as today's code makes the recorded readings.

A reading is matched by name with its thread's next steps, and waits for that place. As in a replay, a
worker's code runs just before its next step is due. A reading with no match goes on unless it would block.
"""

import math
import sys
import threading
from collections import Counter, deque
from itertools import islice
from threading import get_ident
from typing import Any

from ....runtime.patcher import Patcher
from ....world.gate import gate
from ....world.source import Call, Nature, Source
from ....world.sources.clocks import spare_time
from ....world.sources.threads import THREAD_STARTS
from ....world.tape import Lane
from .blocking import Blocking, blocking_of
from .clock import FeedClock, Wait
from .supply import NEVER, Place, Step, Supply

_MOST_SKIPPED = 256  # steps, in search of a match
_UNMATCHED_IN_A_TURN = 100
_TICKS_IN_A_SECOND = 60  # for a timeout that the recorded run did not meet
_LONG_WORK_TICKS = 60


class FeedOrder:
    def __init__(self, supply: Supply, clock: FeedClock) -> None:
        self.lost_at: int | None = None  # the first tick in which a thread did not keep to the recording
        self.matched: dict[int, Step | None] = {}  # by each thread's latest reading
        self.strays: set[int] = set()  # threads whose handovers have differed from the recorded ones
        self._supply, self._clock = supply, clock
        self._unmatched: Counter[int] = Counter()
        self._handovers: set[str] = set()  # the names of such sources
        self._at_work_since: dict[int, int] = {}

    @property
    def remark(self) -> str:
        """For the user, where the threads may have sent the game another way."""
        since = [it for it in list(self._at_work_since.values()) if it + _LONG_WORK_TICKS < self._clock.tick]
        if self.lost_at is not None:
            return f"from tick {self.lost_at} its threads did not keep the recorded order"
        if since:
            return f"from tick {min(since)} a thread was held, since it took no lock and read nothing"
        return ""

    @property
    def is_any_at_work(self) -> bool:
        """A thread is held before work of which the recorded one had done an unknown part by now."""
        return bool(self._at_work_since)

    def watch_exit(self, patcher: Patcher) -> None:
        """From 3.13 on, Python waits for the game's threads in a call that is no source."""

        def are_gone() -> bool:
            return all(getattr(it.thread, "daemon", True) for it in list(gate.lanes.values()))

        def shut_down(plain: Call) -> None:
            if gate.has_threads and (lane := gate.lanes.get(get_ident())):
                gate.unrecorded(self._clock.wait, lane.number, Wait((self._clock.tick, 0), are_gone))
            plain()

        if sys.version_info >= (3, 13):
            patcher.wrap(threading, "_thread_shutdown", shut_down)

    def before(self, lane: Lane, source: Source, args: Any, kwargs: Any) -> None:
        """When it returns, what the reading would wait for is there, or its time is up."""
        is_handover = source.nature is Nature.ORDER
        blocking = blocking_of(source, args, kwargs) if is_handover else None
        if is_handover:
            self._handovers.add(source.name)
        if not gate.has_threads:
            if blocking and not blocking.is_free():
                self._block(lane.number, None, blocking)
            return
        step = self.matched[lane.number] = self._match(lane.number, source.name, blocking)
        if step:
            self._clock.note_progress()
        else:
            self._go_unmatched(lane.number, is_handover)
        if blocking and (step or not blocking.is_free()):
            self._block(lane.number, step, blocking)
        elif step and step.name:  # a try that failed was made before whatever came during that reading
            was_in_vain = is_handover and (step.failed or type(step.data) is float)
            self._wait_for(lane.number, Wait(step.begin if was_in_vain else step.end))

    def after(self, lane: Lane, name: str = "") -> None:
        """Also before a thread's first line."""
        if name == THREAD_STARTS:  # that has yet to happen
            return
        if self._steps_of(lane.number) and get_ident() != self._clock.leader:
            self._at_work_since[lane.number] = self._clock.tick
            self._clock.wait(lane.number, Wait(self._next_place(lane.number)))
            del self._at_work_since[lane.number]

    def come_to(self, lane: Lane, place: Place) -> None:
        """For input that an engine takes past the gate. Another thread may have added to its queue."""
        steps = self._steps_of(lane.number)
        while steps and steps[0].end <= place:
            self._skip(lane.number)
        self._clock.wait(lane.number, Wait(place))

    def overtake(self, *, keeps_order: bool) -> bool:
        """The threads that run have not come to a reading for a while. True if another goes on."""
        places = {
            thread: self._next_place(thread) if keeps_order else NEVER for thread in self._clock.running
        }
        if keeps_order and (leader := self._clock.leading_lane) in places:
            places[leader] = min(places[leader], self._clock.end_of_tick)
        if (goes_on := self._clock.overtake(places)) and NEVER in places.values():
            self._lose()
        return goes_on

    def _steps_of(self, thread: int) -> deque[Step]:
        return self._supply.steps.get(thread) or deque()

    def _next_place(self, thread: int) -> Place:
        steps, calls = self._steps_of(thread), self._supply.calls.get(thread)
        return min(steps[0].begin if steps else NEVER, (calls[0].tick, calls[0].serial) if calls else NEVER)

    def _wait_for(self, thread: int, wait: Wait) -> None:
        self._clock.wait(thread, wait)
        if wait.place[0] > self._clock.tick and not self._clock.is_closed:
            self._lose()

    def _lose(self) -> None:
        """In the last tick the recorded threads did what came after the crash."""
        if self.lost_at is None and self._clock.tick < self._supply.ticks:
            self.lost_at = self._clock.tick

    def _match(self, thread: int, name: str, blocking: Blocking | None) -> Step | None:
        steps = self._steps_of(thread)
        tick: float = self._clock.tick
        while steps and steps[0].end[0] < tick:
            self._skip(thread)
        if steps and get_ident() != self._clock.leader:
            tick = max(tick, steps[0].begin[0])
        calls = self._supply.calls.get(thread)
        for skipped, step in enumerate(islice(steps, _MOST_SKIPPED)):
            if step.begin[0] > tick or step.begin == NEVER or (calls and calls[0].serial < step.end[1]):
                break
            if step.name in (name, "") and not self._is_other_wait(thread, step, name, blocking):
                for _ in range(skipped):
                    self._skip(thread)
                return steps.popleft()
        return None

    def _is_other_wait(self, thread: int, step: Step, name: str, blocking: Blocking | None) -> bool:
        """Edited code would wait for its next job, say, with the last one half done."""
        would_wait = name not in self._handovers or (blocking and not blocking.is_free())
        return thread in self.strays and step.end[0] > step.begin[0] + 1 and not would_wait

    def _skip(self, thread: int) -> None:
        if self._steps_of(thread).popleft().name in self._handovers:
            self.strays.add(thread)

    def _go_unmatched(self, thread: int, is_handover: bool) -> None:
        """Now and then the others get a turn, since this thread may be polling for one of them."""
        is_leader = get_ident() == self._clock.leader
        if is_handover and not is_leader and thread in self._supply.steps:
            self.strays.add(thread)
            self._lose()
        self._unmatched[thread] += is_handover or is_leader
        if self._unmatched[thread] >= _UNMATCHED_IN_A_TURN:
            self._unmatched[thread] = 0
            self._clock.wait(
                thread, Wait(self._clock.end_of_tick if is_leader else (self._clock.tick + 1, 0))
            )

    def _block(self, thread: int, step: Step | None, blocking: Blocking) -> None:
        place = step.end if step and step.name else (self._clock.tick, 0)
        limit, seconds = None, blocking.seconds
        if seconds is not None and step and _ends_as_recorded(step, seconds):
            limit = step.end
        elif seconds is not None:
            more = min(seconds * _TICKS_IN_A_SECOND, sys.maxsize) // 1 + (get_ident() != self._clock.leader)
            limit = place[0] + more, math.inf
        self._wait_for(thread, Wait(place, blocking.is_free, limit))
        if seconds and not step and not blocking.is_free():
            spare_time.sleep(seconds)


def _ends_as_recorded(step: Step, seconds: float) -> bool:
    """Of a wait that is not served. Today's code may have given it much more time."""
    return not step.name or step.failed or (type(step.data) is float and seconds <= step.data * 1.5)
