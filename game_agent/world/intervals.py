"""Which calls of `time.time` and `datetime.now` only measure intervals, as far as the game's source shows.

A reading is a moment. It stays one when it is stored, passed, returned, offset or scaled, and two moments
meet when they are subtracted or compared. Moments that are linked in any of these ways are a family, and
must all be on one clock. A family is on game time if two of its moments meet and nothing else is done with
any. In doubt, it is a date.
"""

import ast
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass, field
from typing import Any

from .value_flow import CALENDAR_CLOCKS, DATETIME_NOW, Flow, Item, Source, is_blank

Call = tuple[Source, int | None, int | None]  # with the line and column at which it ends
_STEADY_CLOCKS = ("time.monotonic", "time.monotonic_ns", "time.perf_counter", "time.perf_counter_ns")


@dataclass
class Intervals:
    calls: set[Call] = field(default_factory=set)  # that read game time
    fields: set[str] = field(default_factory=set)  # the attributes and globals that hold it
    names: set[str] = field(default_factory=set)  # those, and the locals
    # Calls that measure an interval on true time, each with the line to blame.
    doubts: dict[Call, tuple[Any, int]] = field(default_factory=dict)
    datetimes: set[Call] = field(default_factory=set)  # the calls that are of `datetime.now`


def find_intervals(sources: Iterable[Source], dates: Collection[Hashable] = ()) -> Intervals:
    """`dates` are calls and fields that have been given true time already, and so have to keep it."""
    flow = Flow(sources)
    families = _Families(flow)
    calls = {
        (flow.source_of[node], node.end_lineno, node.end_col_offset): node
        for node in families.moments
        if isinstance(node, ast.Call) and node.func in families.moments
    }
    measuring = {families.head(each) for each in families.meetings}
    doubts = {families.head(moment): culprit for moment, culprit in families.doubts()}
    settled = {families.head(calls.get(each, each)) for each in dates}  # type: ignore[call-overload]
    on_game_time = measuring - doubts.keys() - settled
    of_datetime = {families.head(each) for each, clock in flow.readings.items() if clock == DATETIME_NOW}
    found = Intervals(datetimes={call for call, node in calls.items() if families.head(node) in of_datetime})
    for call, node in calls.items():
        if (head := families.head(node)) in on_game_time:
            found.calls.add(call)
        elif head in measuring and head in doubts:
            found.doubts[call] = flow.locate(doubts[head])
    held = [each for each in families.moments if families.head(each) in on_game_time]
    found.fields = {each for each in held if isinstance(each, str)}
    found.names = found.fields | {each[1] for each in held if isinstance(each, tuple)}
    return found


def places_that_measure(sources: Iterable[Source], clocks: Collection[str]) -> dict[str, tuple[Source, int]]:
    """For each of these other clocks, the first line at which a reading of it meets any other."""
    flow = Flow(sources, [*clocks, *CALENDAR_CLOCKS, *_STEADY_CLOCKS])
    families, places = _Families(flow), dict[Item, tuple[Source, int]]()
    for meeting in families.meetings:
        places.setdefault(families.head(meeting), flow.locate(meeting))
    heads = [(families.head(node), clock) for node, clock in flow.readings.items() if clock in clocks]
    return {clock: place for head, place in reversed(places.items()) for own, clock in heads if own == head}


class _Families:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        self._links: dict[Item, Item] = {}
        self.moments: dict[Item, None] = {}
        for reading in flow.readings:
            self._spread(reading)
        # Only now is it known which of these take a length of time from a moment, and so give a moment.
        while offset := next(filter(self._is_new_offset, flow.differences), None):
            self._join(offset.left, offset)
            self._spread(offset)
        self.meetings = []
        for one, other, _ in flow.pairs:
            if one in self.moments and other in self.moments:
                self._join(one, other)
                self.meetings.append(one)

    def head(self, item: Item) -> Item:
        while item in self._links:
            item = self._links[item]
        return item

    def _join(self, one: Item, other: Item) -> None:
        if (one := self.head(one)) != (other := self.head(other)):
            self._links[other] = one

    def _is_new_offset(self, node: ast.BinOp) -> bool:
        return node.left in self.moments and node.right not in self.moments and node not in self.moments

    def _spread(self, start: Item) -> None:
        waiting = [start]
        while waiting:
            if (item := waiting.pop()) not in self.moments:
                self.moments[item] = None
                for target in self._flow.targets.get(item, ()):
                    self._join(item, target)
                    waiting.append(target)

    def doubts(self) -> Iterable[tuple[Item, Item]]:
        """Moments that may be dates, each with what suggests it."""
        flow, moments, saved = self._flow, self.moments, self._flow.saved()
        for item in moments:
            if item in saved:
                yield item, saved[item]
            if item not in flow.targets and item not in flow.understood and not isinstance(item, tuple):
                yield item, item
            origins = flow.origins.get(item, [])
            if isinstance(item, ast.BinOp) and isinstance(item.op, ast.Add):
                if all(each in moments for each in origins):
                    yield item, item
            else:
                yield from ((item, each) for each in origins if each not in moments and not is_blank(each))
        for one, other, node in flow.pairs:
            if isinstance(node, ast.BinOp):
                if other in moments and (one not in moments or node in moments):
                    yield other, node
                continue
            for moment, rest in ((one, other), (other, one)):
                is_unset = is_blank(rest, 0) and not isinstance(moment, ast.BinOp)
                if moment in moments and rest not in moments and not is_unset:
                    yield moment, node
