"""Feeds a recording's input to today's code by tick, since edited code reads in another order."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from itertools import takewhile
from threading import get_ident
from typing import Any, NoReturn

from .....recording.reader import Recording
from ....runtime import forks
from ....runtime.faults import as_game
from ....runtime.threads import game_frames
from ....world.gate import gate
from ....world.source import NOTHING, Call, Nature, Source
from ....world.sources.threads import THREAD_STARTS
from ....world.tape import Fact, Lane
from ..deeds.recording import READINGS
from ..errors import blames_other_arguments
from ..playing import Playing
from ..recorder import ASKED_NOTE
from ..run import EXIT, TICK
from .blocking import blocking_of, end_of
from .clock import FeedClock, Wait
from .order import FeedOrder
from .supply import Item, Line, Supply

WAITS_FOR_MORE = "the game waits for more input than was recorded"
_SPINS = "the game hangs: it goes round in a loop that ends no tick"
_CLOCKS = ("time.", "datetime.", "pygame.time.", "pygame.Clock.", "ClockObject.", "TrueClock.")  # by name
_WAS_CUT = "the recorded game crashed or was killed, so its last input may be missing"
_COMMANDS = {"statement": "`!`", "jump": "`jump`", "reload": "`reload`"}  # by the kind of their deed
_TICKS_PAST_A_CUT = 60  # the crash lies in those that were lost
_MOST_IN_VAIN = 50_000  # readings in one tick that get nothing new. Then the thread is taken to be waiting.
_MOST_WHILE_WAITING = 100


class Feeder(Playing):
    is_test = True

    def __init__(
        self, recording: Recording, on_failure: Callable[[str], NoReturn], on_end: Callable[[str], NoReturn]
    ) -> None:
        super().__init__(recording)
        self.clock = FeedClock()
        self.is_behind = {}
        self.given = 0  # values so far
        self._supply = Supply(recording.entries(), dict(recording.notes[READINGS]))
        self.order = FeedOrder(self._supply, self.clock)
        self._on_failure, self._on_end = on_failure, on_end
        self._lock = forks.new_lock()
        self._in_vain: dict[int, int] = {}  # by thread
        self._spun_ticks = 0  # recorded ones that have passed while the game went round in one of its own
        self._reads_input = False  # in that loop, and not just clocks
        self._doors: dict[int, list[str]] = {}  # that each thread's callbacks are under way in
        self._facts: dict[object, Item] = {}
        asked = [tick for tick in self.notes(ASKED_NOTE) if type(tick) is int]
        self._was_cut = not self.notes("end") and max(asked, default=-math.inf) < self._supply.ticks - 1

    @property
    def is_over(self) -> bool:
        return self.clock.tick >= self._supply.ticks

    @property
    def recorded_check(self) -> Any:
        """That of the tick under way, if it had one."""
        return self._supply.checks.get(self.clock.tick)

    @property
    def left_out(self) -> str:
        """The user's changes to the recorded run so far, if there were any."""
        firsts: dict[str, int] = {}
        for tick, kind in self._supply.deeds:
            if tick <= self.clock.tick and kind in _COMMANDS:
                firsts.setdefault(_COMMANDS[kind], tick)
        listed = ", ".join(f"{command} (first at tick {tick})" for command, tick in firsts.items())
        return listed and f"your changes to the recorded run are left out: {listed}"

    @property
    def remark(self) -> str:
        """Anything but the code that may have sent the game another way."""
        return "; ".join(filter(None, (self.order.remark, self.left_out)))

    def give_up(self, why: str) -> NoReturn:
        self._on_failure(why)

    def thread_begins(self, lane: Lane) -> None:
        self.clock.wait(lane.number, Wait((self.clock.tick, 0)))
        self.order.after(lane)

    def thread_ends(self, lane: Lane) -> None:
        self.clock.leave(lane.number, end_of(lane.thread))

    def recorded(self, lane: Lane, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        self.order.before(lane, source, args, kwargs)
        try:
            return self.feed(lane, source, call, args, kwargs)
        finally:
            self.order.after(lane, source.name)

    def feed(self, lane: Lane, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        """In the thread's turn."""
        if source.name == TICK:
            self._spun_ticks = 0
            self._end_tick(lane, "")
        if source.name in (TICK, EXIT):
            return None
        if source.nature is Nature.ORDER:
            return self._hand_over(lane, source, call, args, kwargs)
        # One with a spare of its own may block, or call back. The others, such as clocks, all threads share.
        with self._lock:
            about = source.about and source.about(*args, **kwargs)
            line = self._supply.line(source, about, lane.number if source.spare else None)
        if source.spare and get_ident() != self.clock.leader:
            self._wait_as_recorded(lane, line)
        if not (item := self._next(source, line, args, kwargs)):
            self._read_in_vain(
                lane, may_block=bool(source.spare), is_input=not source.name.startswith(_CLOCKS)
            )
            return self.give_spare(source, call, args, kwargs)
        has_called_back = source.spare and self._call_back_before(item, lane)
        if item.failed and (has_called_back or blames_other_arguments(item.data, args, kwargs)):
            return self.give_spare(source, call, args, kwargs)  # the error was that of the old code
        return self.give(source, item.failed, item.data, call, args, kwargs)

    def fact(self, lane: Lane, source: Source, key: object, call: Call, args: Any, kwargs: Any) -> Any:
        with self._lock:
            subject, line = (source.name, key), self._supply.facts.get((source.name, key))
            while line and line[0].tick <= self.clock.tick:
                self._facts[subject] = line.popleft()
                if self._facts[subject].tick == self.clock.tick:
                    break
            item = self._facts.get(subject)
            if not item and line and source.nature is not Nature.ORDER:  # today's code asks sooner
                item = line[0]
        if not item:
            return self.give_spare(source, call, args, kwargs)
        return self.give(source, item.failed, item.data, call, args, kwargs)

    def all_facts(self) -> list[Fact]:
        keyed = [(item, key) for (_, key), line in self._supply.facts.items() for item in line]
        keyed.sort(key=lambda pair: pair[0].serial)
        return [Fact(item.name, key, item.failed, item.data) for item, key in keyed]

    def next_fact(self, source: Source, key: object) -> Item | None:
        """Each comes once."""
        with self._lock:
            line = self._supply.facts.get((source.name, key))
            while line and line[0].tick <= self.clock.tick:
                if (item := line.popleft()).tick == self.clock.tick:
                    return item
            return None

    def known_fact(self, name: str, key: object) -> tuple[bool, Any] | None:
        item = self._facts.get((name, key))
        return (item.failed, item.data) if item else None

    def take(self, names: Sequence[str], until: str) -> list[tuple[str, Any]]:
        taken: list[Item] = []
        with self._lock:
            line, tick = self._supply.merged(names), self.clock.tick
            for item in takewhile(lambda each: each.tick <= tick, line):
                taken.append(item)
                if (item.name, item.tick) == (until, tick):
                    break
            for _ in taken:
                line.popleft()
            self.given += len(taken)
        lane = gate.lanes.get(get_ident())
        if not taken:
            gate.unrecorded(self._read_in_vain, lane)
        elif lane and gate.has_threads:
            gate.unrecorded(self.order.come_to, lane, (taken[-1].tick, taken[-1].serial))
        return [(item.name, item.data) for item in taken if not item.failed]

    def wait_until(self, condition: Callable[[], object]) -> None:
        while True:
            before = self.given
            gate.unrecorded(self._let_threads_catch_up)
            if condition():
                return
            if self.given == before:
                gate.unrecorded(self._go_to_next_tick, gate.lanes.get(get_ident()))

    def _hand_over(self, lane: Lane, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        step, is_leader = self.order.matched.get(lane.number), get_ident() == self.clock.leader
        self.given += bool(step)
        if is_leader and gate.has_threads and not (step or source.leads):
            self._read_in_vain(lane, is_input=False)
        if step and source.load and source.name.startswith("SimpleQueue.get") and not step.failed:
            if 0 < (step.data or 0) < args[0].qsize():  # another thread had taken an earlier item
                return source.load(step.data, call, *args, **kwargs)
        blocking = blocking_of(source, args, kwargs)
        # Its time has passed in turns. A thread that has no lane takes none, and may still come.
        if blocking and blocking.seconds and game_frames().keys() <= gate.lanes.keys():
            args, kwargs = blocking.at_once, {}
        result = self.give_spare(source, call, args, kwargs)
        is_question = type(result) is bool and not (source.load or source.spare)
        if source.name == THREAD_STARTS:
            self.clock.add(result)
        elif is_question and is_leader and step and step.data != result:
            self._let_threads_catch_up()  # the recorded one had seen the middle of another thread's work
            return call(*args, **kwargs)
        return result

    def _next(self, source: Source, line: Line, args: Any, kwargs: Any) -> Item | None:
        with self._lock:
            tick, is_state = self.clock.tick, source.nature is Nature.STATE
            while is_state and line and line[0].tick < tick:
                if not (passed := line.popleft()).failed:
                    self.remember(source, passed.data, args, kwargs)
            if line and line[0].tick <= tick:
                self.given += 1
                if not is_state:
                    self.is_behind[source.name] = len(line) > 1
                return line.popleft()
            if is_state and line and not source.spare and self.last(source, args, kwargs) is NOTHING:
                return deepcopy(line[0])  # the real clock, say, would jump when the recorded one takes over
            return None

    def _wait_as_recorded(self, lane: Lane, line: Line) -> None:
        """So that a thread which sleeps, or waits for the network, keeps its pace."""
        if line:
            self._wait_for_tick(line[0].tick, is_for_input=True)
        elif self._supply.last_ticks.get(lane.number, math.inf) <= self.clock.tick:
            self._wait_for_tick(math.inf, is_for_input=False)  # it outlived the recording

    def _wait_for_tick(self, tick: float, *, is_for_input: bool) -> None:
        if tick > self.clock.tick and (lane := gate.lanes.get(get_ident())):
            self.clock.wait(lane.number, Wait((tick, 0), is_for_input=is_for_input))

    def _read_in_vain(self, lane: Lane | None, *, may_block: bool = True, is_input: bool = True) -> None:
        ident = get_ident()
        self._reads_input |= is_input and ident == self.clock.leader
        count = self._in_vain[ident] = self._in_vain.get(ident, 0) + 1
        if count > (_MOST_WHILE_WAITING if may_block and ident != self.clock.leader else _MOST_IN_VAIN):
            if ident == self.clock.leader:
                self._note_spin()
            self._go_to_next_tick(lane)
            if ident == self.clock.leader:
                self._in_vain[ident] = _MOST_IN_VAIN - _MOST_WHILE_WAITING

    def _note_spin(self) -> None:
        """A game rightly waits only where the recorded one ended no more ticks, and not for time alone."""
        if not self.is_over:
            self._spun_ticks += 1
        elif self._spun_ticks or not (self._reads_input or len(gate.lanes) > 1):
            self._on_failure(_SPINS)

    def _go_to_next_tick(self, lane: Lane | None) -> None:
        if lane and get_ident() == self.clock.leader:
            self._end_tick(lane, WAITS_FOR_MORE)
        else:
            self._wait_for_tick(self.clock.tick + 1, is_for_input=not self.is_over)

    def _end_tick(self, lane: Lane, message_if_last: str) -> None:
        tick = self.clock.tick
        calls = self._supply.calls[lane.number]
        while calls and calls[0].tick <= tick:
            self._call_back(calls.popleft(), lane, TICK)
        self._let_threads_catch_up()
        if self.is_over and not any(self.is_behind.values()):  # the recorded run has ended in this tick
            if not self._was_cut:
                self._on_end(message_if_last)
            if tick >= self._supply.ticks + _TICKS_PAST_A_CUT:
                self._on_end(message_if_last or _WAS_CUT)
        self.is_behind.clear()
        self._in_vain.clear()
        self._reads_input = False
        self.clock.advance(tick + 1)
        if self.is_over and lane.number in self.order.strays:  # no later tick could see their results
            self._let_threads_catch_up()

    def _let_threads_catch_up(self) -> None:
        if gate.has_threads and (lane := gate.lanes.get(get_ident())):
            self.clock.wait(lane.number, Wait(self.clock.end_of_tick))

    def _call_back_before(self, item: Item, lane: Lane) -> bool:
        """A reading inside a callback runs no others, unless it is at the same door, as a dialog's is."""
        doors, calls = self._doors.get(lane.number), self._supply.calls[lane.number]
        if doors and item.name not in doors:
            return False
        before = len(calls)
        while calls and calls[0].serial < item.serial:
            self._call_back(calls.popleft(), lane, item.name)
        return len(calls) < before

    def _call_back(self, item: Item, lane: Lane, door: str) -> None:
        if callback := gate.callbacks.get(item.name):  # today's code may not take it any more
            with self._calling_back(lane, door):
                lane.is_inside = False
                as_game(callback, item.data)

    @contextmanager
    def _calling_back(self, lane: Lane, door: str) -> Iterator[None]:
        (doors := self._doors.setdefault(lane.number, [])).append(door)
        self.given += 1
        try:
            yield
        finally:
            lane.is_inside = True
            doors.pop()
