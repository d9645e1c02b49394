"""A recording's entries as a test needs them: source by source, each with its tick."""

import math
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from heapq import merge
from typing import Any, NamedTuple

from .....recording import values
from .....recording.entries import Entry, Role
from ....world.source import Source
from ....world.sources.threads import THREAD_STARTS
from ..deeds.recording import DEED
from ..recorder import THREAD_ENDS
from ..run import TICK

_SEEDS = "seed"  # how the name of such a source ends


class Item(NamedTuple):
    serial: int
    tick: int  # how many had ended before it
    thread: int
    name: str
    failed: bool
    data: Any


Line = deque[Item]  # those that are still to come
Place = tuple[float, float]  # a tick and a serial
NEVER: Place = math.inf, math.inf


class Step(NamedTuple):
    """A reading as a part of the order of threads."""

    name: str  # empty if the recording ends in it, or before it
    begin: Place
    end: Place
    failed: bool = False
    data: Any = None


class Supply:
    def __init__(self, entries: Iterable[Entry], users_readings: dict[int, int]) -> None:
        """`users_readings` says how many each deed has made. Those are no input of the game's."""
        self._users_readings = users_readings
        self._to_skip: dict[int, int] = {}  # by thread
        self.ticks = 0
        self.deeds: list[tuple[int, str]] = []  # the tick and kind of each that is more than a look
        self.calls: dict[int, Line] = defaultdict(deque)  # into the game, by thread
        self.facts: dict[tuple[str, object], Line] = defaultdict(deque)  # by source and key
        self.checks: dict[int, Any] = {}  # by the ticks that had ended before
        self.steps: dict[int, deque[Step]] = defaultdict(deque)  # by thread, once there are two
        self._begun: dict[int, Place | None] = {}  # the reading that each living thread is in
        self.last_ticks: dict[int, int] = {}  # in which each thread that never ended last got something
        self._results: dict[str, list[Item]] = defaultdict(list)
        self._lines: dict[str, dict[object, dict[int | None, Line]]] = {}  # by source, question and thread
        self._merged: dict[object, Line] = {}
        for serial, entry in enumerate(entries):
            self._add_step((self.ticks, serial), entry)
            self._add(serial, entry)
        for thread, begin in self._begun.items():
            self.steps[thread].append(Step("", begin or NEVER, NEVER))

    def line(self, source: Source, about: object, thread: int | None) -> Line:
        """That thread's, or another's if it has had none. With None, all threads share one."""
        if source.name not in self._lines:
            self._lines[source.name] = self._sort(source, is_shared=thread is None)
        lines = self._lines[source.name].get(values.pack(about) if source.about else None, {})
        return lines[thread] if thread in lines else next(iter(lines.values()), deque())

    def merged(self, names: Sequence[str]) -> Line:
        if (key := tuple(names)) not in self._merged:
            self._merged[key] = deque(merge(*(self._results.pop(name, ()) for name in names)))
        return self._merged[key]

    def _sort(self, source: Source, *, is_shared: bool) -> dict[object, dict[int | None, Line]]:
        lines: dict[object, dict[int | None, Line]] = defaultdict(lambda: defaultdict(deque))
        for item in self._results.pop(source.name, ()):
            data, about = item.data if source.about else (item.data, None)
            by_thread = lines[values.pack(about) if source.about else None]
            by_thread[None if is_shared else item.thread].append(item._replace(data=data))
        return lines

    def _add_step(self, place: Place, entry: Entry) -> None:
        thread, role, name, value = entry
        if role is Role.ENTER:
            self._begun[thread] = place
        elif thread in self._begun and role is not Role.FACT:
            begin, self._begun[thread] = self._begun[thread] or place, None
            if role is not Role.CALL:
                self.steps[thread].append(Step(name, begin, place, role is Role.ERROR, value))
            if name == THREAD_STARTS:
                self._begun[value] = None
            elif name == THREAD_ENDS:
                del self._begun[thread]

    def _add(self, serial: int, entry: Entry) -> None:
        thread, role, name, value = entry
        if name == THREAD_ENDS:
            self.last_ticks.pop(thread, None)
        elif role is not Role.ENTER or thread not in self.last_ticks:
            self.last_ticks[thread] = self.ticks
        if role in (Role.RESULT, Role.ERROR) and self._to_skip.get(thread):
            self._to_skip[thread] -= 1
            if name != TICK:
                return
        if role is Role.FACT:
            self.facts[name, value[0]].append(Item(serial, self.ticks, thread, name, *value[1:]))
        elif role is Role.CALL:
            if name == DEED:
                self._to_skip[thread] = self._users_readings.get(value[1]["number"], 0)
                if not value[1]["is_a_look"]:
                    self.deeds.append((self.ticks, value[1]["kind"]))
            self.calls[thread].append(Item(serial, self.ticks, thread, name, False, value[1]))
        elif name == TICK:
            if value:
                self.checks[self.ticks] = value
            self.ticks += 1
        elif role is not Role.ENTER:
            tick = 0 if name.endswith(_SEEDS) else self.ticks  # a generator gets its own whenever it is made
            self._results[name].append(Item(serial, tick, thread, name, role is Role.ERROR, value))
