"""Finds an anchor in this process: at its mark, or earlier by a guess that is checked at the mark."""

from collections.abc import Callable
from dataclasses import replace
from time import thread_time
from types import FrameType, NoneType
from typing import Any

from .....protocol.errors import LocalError
from .....protocol.messages.past import END_OF_TICK, Spot
from .....protocol.messages.questions import Anchor, Mark
from ....inspection.attributes import MISSING
from ....runtime.hooks import Hook
from .births import hear_births
from .course import Course, Place, place_of
from .holding import Held
from .routes import Route, census, find, is_call, is_plain_call

BORN = "born"  # a route of this one step names the nth instance that its tick makes
_CENSUS_SECONDS = 0.03  # after which censuses come half as often
_LOST = "a replay cannot find that object again; ask from a frame that has it in a variable"


class Tracker:
    def __init__(self, anchor: Anchor, course: Course, *, is_exact: bool) -> None:
        self.picked: Hook[[Mark]] = Hook()
        self.value: Callable[[], Any] = NoneType  # None before it is picked up, and after its end
        self.picked_at: Mark | None = None
        self.earliest = anchor  # once the mark has been passed
        self.is_followed = is_exact  # likewise: `value` has given the anchor since its earliest mark
        self.is_right = is_exact  # likewise: it gives the anchor now
        self.guesses_again = False  # at each tick's end at which the mark's route leads to another
        self._anchor, self._course = anchor, course
        self._known = place_of(anchor.mark.spot)
        self._is_looking = not is_exact
        self._seen: Held[Anchor] = Held()
        self._births = (-1, 0)  # a tick, and how many it has had
        self._hears_births = False
        if not is_call(anchor.kind) and (self._is_looking or is_birth(anchor.mark)):
            self._hears_births = hear_births(anchor.kind, course.guard(self._on_birth))
        self._censuses = _Censuses(replace(anchor, absent=None) if is_exact else anchor, course)
        course.passed.add(self._on_place)
        is_within_tick = self._known[2] != END_OF_TICK and not is_birth(anchor.mark)
        if is_within_tick or self._censuses.by_events:
            course.needed_ticks.add(anchor.mark.spot.tick)

    @property
    def has_seen_all(self) -> bool:
        """Also the rest of the tick in which it appeared."""
        picked, mark = self.picked_at, self.earliest.mark
        return self.is_followed and (
            not picked or (picked.spot, picked.is_first) == (mark.spot, mark.is_first)
        )

    def current(self) -> Any:
        """For one who asks before it is picked up, and again later."""
        return self.value()

    def take_more_censuses(self) -> None:
        """To learn in one pass in which tick an object appears whose birth makes no sound."""
        self._censuses.is_on |= not self._hears_births

    def mark_here(self) -> Mark | None:
        """At a tick's end, if the route by which it was picked up still leads to it."""
        mark, value = self.picked_at, self.value()
        if mark and not is_birth(mark) and value is not None and find(mark.route, self._anchor.kind) is value:
            return Mark(self._course.spot, mark.route)
        return None

    def _on_place(self, top: FrameType | None) -> None:
        course, mark = self._course, self._anchor.mark
        if self._is_looking:
            self._look()
        elif course.place == self._known and not is_birth(mark) and not self.picked_at:
            self._pick(at_mark(self._anchor), mark)

    def _look(self) -> None:
        course, anchor = self._course, self._anchor
        is_hold, is_known = course.place[0] < course.start, course.place == self._known
        if is_hold or (self._censuses.is_due() and not is_known):
            found = self._take_census()
            if is_hold and len(found) == 1:
                self._pick(found[0][0], Mark(course.spot, found[0][1]))
        if course.is_at_end_of_tick and (self.guesses_again or not self.picked_at):
            value = find(anchor.mark.route, anchor.kind)
            if value is not MISSING and value is not self.value():
                self._see(value, anchor.mark.route)
                self._pick(value, Mark(course.spot, anchor.mark.route))
        if is_known:
            self._check(at_mark(self._anchor))

    def _take_census(self) -> list[tuple[Any, Route]]:
        censuses, began = self._censuses, thread_time()
        found = list(census(self._anchor.kind))
        for value, route in found:
            self._see(value, route)
        censuses.note(thread_time() - began)
        return found

    def _see(self, value: object, route: Route) -> Anchor:
        """Returns its first sighting."""
        if not (first := self._seen.note_of(value)):
            censuses = self._censuses
            mark = Mark(self._course.spot, route, censuses.was_at_last_event)
            first = Anchor(self._anchor.kind, mark, Spot(*censuses.last) if censuses.last else None)
            self._seen.add(value, first)
        return first

    def _check(self, value: object) -> None:
        self._is_looking = False
        self.earliest = self._see(value, self._anchor.mark.route)
        picked, mark = self.picked_at, self.earliest.mark
        is_in_time = picked and picked.spot.tick <= mark.spot.tick
        self.is_right = self.value() is value
        self.is_followed = bool(is_in_time and self.is_right)

    def _on_birth(self, value: object) -> None:
        tick, anchor = self._course.tick, self._anchor
        number = self._births[1] if self._births[0] == tick else 0
        self._births = tick, number + 1
        mark = Mark(Spot(tick), [(BORN, "", number)], is_first=True)
        if self._is_looking:
            self._seen.add(value, Anchor(anchor.kind, mark))
        elif mark == anchor.mark:
            self._pick(value, mark)

    def _pick(self, value: object, mark: Mark) -> None:
        self.value, self.picked_at = Held[None]().add(value, None), mark
        self.picked(mark)


def at_mark(anchor: Anchor) -> object:
    """For a replay that stands there."""
    if (value := find(anchor.mark.route, anchor.kind)) is MISSING:
        raise LocalError(_LOST)
    return value


def is_birth(mark: Mark) -> bool:
    return mark.route[0][0] == BORN


def is_sure_origin(anchor: Anchor) -> bool:
    """Otherwise it may have been there before, out of the reach of the game's variables."""
    return is_birth(anchor.mark) or is_plain_call(anchor.kind)


class _Censuses:
    """When to take one. They narrow down where the anchor appears: first to a tick, then to an event."""

    def __init__(self, anchor: Anchor, course: Course) -> None:
        self.is_on = bool(anchor.absent) or is_plain_call(anchor.kind)
        self.last: Place | None = None
        self._course = course
        self.by_events = bool(anchor.absent) and anchor.mark.spot.tick == course.start
        self._from = place_of(anchor.absent) if anchor.absent and self.by_events else None
        self._stride, self._since, self._count, self._seconds = 1, 0, 0, 0.0

    @property
    def was_at_last_event(self) -> bool:
        return self.by_events and self.last is not None and self._since == 1

    def is_due(self) -> bool:
        """Once at each place."""
        course = self._course
        self._since += self.by_events or course.is_at_end_of_tick
        if self._from and self._from[0] >= course.start:
            if course.place != self._from:
                return False
            self._from = None
            return True
        return self.is_on and self._since >= self._stride

    def note(self, seconds: float) -> None:
        self.last, self._since = self._course.place, 0
        self._count, self._seconds = self._count + 1, self._seconds + seconds
        if self._count > 2 and self._seconds > _CENSUS_SECONDS:
            self._stride, self._count, self._seconds = self._stride * 2, 0, 0.0
