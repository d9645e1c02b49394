"""Gives the game what the recorded run read, in order, and notices when it asks for something else."""

import reprlib
from collections.abc import Callable
from threading import get_ident
from typing import Any, NoReturn

from ....recording.entries import Entry, Role
from ....recording.reader import Recording
from ...runtime.faults import as_game
from ...runtime.hooks import Hook
from ...world.gate import gate
from ...world.source import Call, Source
from ...world.sources.threads import THREAD_STARTS
from ...world.tape import Lane
from .playing import Playing
from .recorder import THREAD_ENDS
from .schedule import Schedule
from .turns import MAIN, Turns

_ERROR, _CALL, _ENTER = Role.ERROR, Role.CALL, Role.ENTER  # a member of an enum is slow to look up


class Player(Playing):
    def __init__(
        self, recording: Recording, on_departure: Callable[[str], None], on_end: Callable[[], NoReturn]
    ) -> None:
        super().__init__(recording)
        self._on_departure, self._on_end = on_departure, on_end
        self.exhausted: Hook[[]] = Hook()  # the last reading has been played
        self._schedule = Schedule(recording.entries())
        self.turns = Turns(self._schedule)
        self._at_work: set[int] = set()  # threads that are not known to wait in a reading
        self._came_straight = True  # no other thread had an entry between this one's last two
        self._last_thread = MAIN

    @property
    def is_alone(self) -> bool:
        return self._came_straight and len(self._at_work) <= 1

    def end(self) -> NoReturn:
        self._on_end()

    @property
    def readings(self) -> int:
        return self._schedule.taken

    @property
    def is_exhausted(self) -> bool:
        return self._schedule.is_exhausted

    def give_up(self, why: str) -> None:
        """Within a reading of the game's it does not return."""
        self._on_departure(why)

    def recorded(self, lane: Lane, source: Source, call: Call, args: Any, kwargs: Any) -> Any:
        entry, raised = self._take(lane, source.name)
        try:
            data, failed = entry.value, entry.role is _ERROR
            if source.about:
                data, then = data
                if (now := source.about(*args, **kwargs)) != then:
                    self.give_up(
                        f"the recorded run called {source.name} with {reprlib.repr(then)}, "
                        f"and the replay calls it with {reprlib.repr(now)}"
                    )
            if failed and raised:
                raise raised
            return self.give(source, failed, data, call, args, kwargs)
        finally:
            del raised
            # The thread has yet to be started, and its entries may come before this one's next.
            self._go_on(lane, may_wait=source.name != THREAD_STARTS)

    def fact(self, lane: Lane, source: Source, key: object, call: Call, args: Any, kwargs: Any) -> Any:
        if fact := self._schedule.fact(lane.number, source.name, key):
            return self.give(source, *fact, call, args, kwargs)
        return self.give_spare(source, call, args, kwargs)

    def known_fact(self, name: str, key: object) -> tuple[bool, Any] | None:
        return self._schedule.known_fact(name, key)

    def upcoming(self, name: str) -> Any:
        lane = gate.lanes.get(get_ident())
        entry = lane and gate.aside(self._schedule.next_named, lane.number, name)
        return entry.value if entry else None

    def thread_begins(self, lane: Lane) -> None:
        self._go_on(lane)

    def thread_ends(self, lane: Lane) -> None:
        self._take(lane, THREAD_ENDS)
        self._schedule.forget(lane.number)
        self.turns.leave(lane.number)

    def let_others_catch_up(self, lane: Lane) -> None:
        """Between two readings: the other threads play what comes before this one's next entry."""
        gate.unrecorded(self._wait_for_turn, lane)

    def run_callback(self, lane: Lane) -> None:
        """For one that belongs at a certain line: `gate.callback_is_next` has told of it."""
        was_inside, lane.is_inside = lane.is_inside, True
        try:
            self._wait_for_turn(lane)
            self._call_back(lane, self._advance())
        finally:
            lane.is_inside = was_inside

    def _take(self, lane: Lane, name: str) -> tuple[Entry, BaseException | None]:
        """The reading's entry, and the error of the last call into the game that came before it."""
        raised = None
        while True:
            entry = self._wait_for_turn(lane)
            if entry.name != name and entry.role not in (_ENTER, _CALL):
                self.give_up(f"the recorded run came to {entry.name} next, and the replay comes to {name}")
            self._advance()
            if entry.role is _CALL:
                try:
                    raised = None
                    self._call_back(lane, entry)
                except BaseException as error:
                    if not entry.value[0]:  # it came from no door
                        raise
                    raised = error  # the door may have caught it
            elif entry.role is not _ENTER:
                return entry, raised

    def _advance(self) -> Entry:
        entry = self._schedule.take()
        if gate.has_threads:
            self._came_straight, self._last_thread = entry.thread == self._last_thread, entry.thread
            if entry.role is _ENTER or entry.name == THREAD_ENDS:
                self._at_work.discard(entry.thread)
            else:
                self._at_work.add(entry.thread)
            if entry.name == THREAD_STARTS:
                self._at_work.add(entry.value)
        return entry

    def _wait_for_turn(self, lane: Lane) -> Entry:
        entry = self.turns.wait(lane.number) if gate.has_threads else self._schedule.head()
        if not entry:
            self._on_end()
        if entry.thread != lane.number:
            self.give_up("a thread of the recorded run is missing")
        return entry

    def _call_back(self, lane: Lane, entry: Entry) -> None:
        if not (callback := gate.callbacks.get(entry.name)):
            self.give_up(f"the recorded run got {entry.name} here, which nothing in the replay takes")
            return
        self._go_on(lane)
        lane.is_inside = False
        try:
            as_game(callback, entry.value[1])
        finally:
            lane.is_inside = True

    def _go_on(self, lane: Lane, *, may_wait: bool = True) -> None:
        if gate.has_threads and may_wait:
            self.turns.defer(lane.number)
        if (entry := self._schedule.next_of(lane.number)) and entry.role is _CALL:
            gate.callback_is_next(entry.name, entry.value[1])
        elif not entry and self.is_exhausted:
            self.exhausted()
