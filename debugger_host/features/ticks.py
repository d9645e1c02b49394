"""The user's settings for ticks, and what each game has reported of its last ones."""

from bisect import bisect_right
from collections import deque
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from ...protocol.messages.pictures import BeSeen
from ...protocol.messages.ticks import TICKS_KEPT, SendMinimap, TickReport, TickSettings
from ..model.debugger import Debugger
from ..model.events import Changed, Event, Exited, Joined, Noticed
from ..model.game import Game
from ..model.topics import Topic
from .logs import RecentLogs

_MOST_MINIMAP_BYTES = 32 * 1024 * 1024
_GAP = "the ticks and log entries of its last tenth of a second may be missing"
_tick_of = attrgetter("tick")


class TickTime(NamedTuple):
    tick: int
    start: float  # true seconds since 1970, as a log entry's time is
    seconds: float  # without stops
    work: float  # of those, what the engine did not spend waiting for the next frame
    collecting: float = 0.0  # of those, garbage collection


def times_in(report: TickReport) -> list[TickTime]:
    collected = dict(report.collections)
    return [TickTime(*each, collected.get(each[0], 0.0)) for each in report.times]


class DisplayValue(NamedTuple):
    tick: int
    text: str
    number: float | None


_Record = TypeVar("_Record", TickTime, DisplayValue, SendMinimap)


class TickHistory:
    """Kept in `game.state(TickHistory)`, so it outlives the game. A `tick` of None means the present."""

    def __init__(self) -> None:
        self.times: deque[TickTime] = deque(maxlen=TICKS_KEPT)
        self.displays: dict[str, deque[DisplayValue]] = {}
        self.minimaps: deque[SendMinimap] = deque()  # each holds until the next
        self._minimap_bytes = 0
        self.first = 0  # from which it has heard of each tick
        self.live_from = 0  # before it a retry has caught up, flat out
        self.present = 0  # the tick that is under way, as far as the host has heard

    def times_until(self, tick: int | None) -> list[TickTime]:
        return _until(self.times, tick)

    def begin_times_at(self, tick: int) -> None:
        self.live_from = tick
        while self.times and self.times[0].tick < tick:
            self.times.popleft()

    def display_values_until(self, expression: str, tick: int | None) -> list[DisplayValue]:
        return _until(self.displays.get(expression, deque()), tick)

    def minimap_at(self, tick: int | None) -> SendMinimap | None:
        return next(reversed(_until(self.minimaps, tick)), None)

    def add_report(self, report: TickReport, wanted: list[str], *, is_replay: bool = False) -> None:
        """A replay runs flat out, so its times say nothing of the run's."""
        if report.times:
            self.first = self.first if report.times[0][0] == self.present else report.times[0][0]
            self.present = report.times[-1][0] + 1
        if not is_replay:
            self.times.extend(it for it in times_in(report) if it.tick >= self.live_from)
        self.displays = {text: self.displays.get(text, deque(maxlen=TICKS_KEPT)) for text in wanted}
        for expression, *reading in report.values:
            if expression in self.displays:
                self.displays[expression].append(DisplayValue._make(reading))

    def add_minimap(self, minimap: SendMinimap) -> None:
        count = len(minimap.keys) // 8
        if len(minimap.boxes) != 16 * count or len(minimap.keys) % 8 or not min(minimap.level[2:]) > 0:
            return
        maps = self.minimaps
        while maps and maps[-1].tick >= minimap.tick:
            self._minimap_bytes -= _size(maps.pop())
        maps.append(minimap)
        self._minimap_bytes += _size(minimap)
        while len(maps) > 1 and (
            maps[1].tick <= minimap.tick - TICKS_KEPT or self._minimap_bytes > _MOST_MINIMAP_BYTES
        ):
            self._minimap_bytes -= _size(maps.popleft())


def _size(minimap: SendMinimap) -> int:
    return len(minimap.boxes) + len(minimap.keys) + sum(100 + len(name) for name, _, _ in minimap.kinds)


def _until(records: deque[_Record], tick: int | None) -> list[_Record]:
    everything = list(records)
    return everything if tick is None else everything[: bisect_right(everything, tick, key=_tick_of)]


class _UserSettings:
    """The settings hold for every game, so that they are still there after a restart."""

    settings = TickSettings(keys=["f9", "f10"])


def settings_of(debugger: Debugger) -> TickSettings:
    return debugger.state(_UserSettings).settings


def change_settings(debugger: Debugger, **changes: Any) -> None:
    debugger.state(_UserSettings).settings = replace(settings_of(debugger), **changes)
    for game in debugger.served_games:
        _send_settings(debugger, game)
    debugger.emit(Changed(Topic.TICK_SETTINGS))


def _send_settings(debugger: Debugger, game: Game) -> None:
    settings = settings_of(debugger)
    game.send(replace(settings, budget=0.0) if game.is_past else settings)


def install(debugger: Debugger) -> None:
    def on_event(event: Event) -> None:
        if isinstance(event, Joined):
            _send_settings(debugger, event.game)
            if event.game.is_past:
                event.game.send(BeSeen())
        elif isinstance(event, Exited) and event.is_abrupt and (game := event.game):
            if game.state(TickHistory).times or game.state(RecentLogs).entries:
                debugger.emit(Noticed(_GAP))

    def on_report(game: Game, report: TickReport) -> None:
        game.state(TickHistory).add_report(report, settings_of(debugger).displays, is_replay=game.is_past)
        debugger.emit(Changed(Topic.TICKS))

    def on_minimap(game: Game, minimap: SendMinimap) -> None:
        game.state(TickHistory).add_minimap(minimap)
        debugger.emit(Changed(Topic.MINIMAP))

    debugger.subscribe(on_event)
    debugger.handle(TickReport, on_report)
    debugger.handle(SendMinimap, on_minimap)
