"""A whole run in bounded memory: its frame times, and where it has stopped or met an error."""

from dataclasses import dataclass

from ...protocol.messages.ticks import TickReport
from ..model.debugger import Debugger
from ..model.events import Event, Exited, Logged, Stopped
from ..model.game import Game
from .ticks import TickHistory, TickTime, times_in

_MOST_STRETCHES = 1024
_ERROR_LEVELS = ("error", "fatal", "exception")
_SLOW = 1.5  # times the median
_JITTER_SECONDS = 0.002


@dataclass(slots=True)
class Stretch:
    """What stands out in some ticks that follow each other."""

    slowest: TickTime | None = None
    stop: int | None = None  # the last tick that had one
    error: int | None = None  # the first

    def add(self, later: "Stretch") -> None:
        if later.slowest and (not self.slowest or later.slowest.seconds > self.slowest.seconds):
            self.slowest = later.slowest
        self.stop = self.stop if later.stop is None else later.stop
        self.error = later.error if self.error is None else self.error

    def mark(self, slow: float) -> tuple[str, int] | None:
        """What stands out most in it, and at which tick. A tick of over `slow` seconds does."""
        if self.error is not None:
            return "error", self.error
        if self.stop is not None:
            return "stop", self.stop
        return ("slow", self.slowest.tick) if self.slowest and self.slowest.seconds > slow else None


def slow_above(median: float) -> float:
    """The seconds beyond which a tick counts as slow."""
    return max(median * _SLOW, median + _JITTER_SECONDS)


class Timeline:
    """Kept in the state of the live game. When it is full, neighbours merge."""

    def __init__(self) -> None:
        self.grain = 1  # ticks in each stretch
        self.last = 0  # the latest tick that it has heard of
        self._stretches: list[Stretch] = []

    def add(self, tick: int, news: Stretch) -> None:
        if tick < 0:
            return
        self.last = max(self.last, tick)
        while tick // self.grain >= _MOST_STRETCHES:
            self.grain *= 2
            for earlier, later in zip(self._stretches[::2], self._stretches[1::2], strict=False):
                earlier.add(later)
            self._stretches = self._stretches[::2]
        while len(self._stretches) <= tick // self.grain:
            self._stretches.append(Stretch())
        self._stretches[tick // self.grain].add(news)

    def between(self, start: int, stop: int) -> Stretch:
        """What it knows of the ticks from `start` up to `stop`."""
        found = Stretch()
        for each in self._stretches[max(start, 0) // self.grain : max(-(-stop // self.grain), 0)]:
            slowest = each.slowest if each.slowest and start <= each.slowest.tick < stop else None
            marks = (it if it is not None and start <= it < stop else None for it in (each.stop, each.error))
            found.add(Stretch(slowest, *marks))
        return found


def last_tick(debugger: Debugger, game: Game) -> int:
    """The one in which the run now stands, or has ended."""
    run = game.run
    if run.is_past and debugger.process and (recording := debugger.process.plan.replay):
        return recording.ticks
    studied = game.callstack.tick if game.callstack else 0  # a crash may have lost the last reports
    return max(run.state(TickHistory).present, run.state(Timeline).last, studied)


def install(debugger: Debugger) -> None:
    def on_report(game: Game, report: TickReport) -> None:
        if not game.is_past:  # a replay's times are its own
            for time in times_in(report):
                game.state(Timeline).add(time.tick, Stretch(time))

    def on_event(event: Event) -> None:
        if isinstance(event, Logged):
            if event.level in _ERROR_LEVELS and event.category != "crash":  # that has no tick
                mark_error(event.game, event.tick)
        elif isinstance(event, Stopped):
            if event.error:
                mark_error(event.game, event.callstack.tick)
            elif not event.game.is_past:
                event.game.state(Timeline).add(event.callstack.tick, Stretch(stop=event.callstack.tick))
        elif isinstance(event, Exited) and event.game and (event.is_abrupt or event.code):
            mark_error(event.game, last_tick(debugger, event.game))

    def mark_error(game: Game, tick: int) -> None:
        game.run.state(Timeline).add(tick, Stretch(error=tick))

    debugger.handle(TickReport, on_report)
    debugger.subscribe(on_event)
