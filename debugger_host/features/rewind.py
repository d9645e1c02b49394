"""Which tick the user looks at, and what the host has kept of it.

That is the present, or a stop in the past, or the tick that `rewind` previews in a snapshot of the last ones.
"""

import asyncio
from bisect import bisect_left
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from ...protocol.messages.logs import HudRow
from ...protocol.messages.session import Sync
from ...protocol.messages.ticks import TICKS_KEPT, FlushTicks, SendMinimap
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Changed, Event, Logged, Running, Stopped
from ..model.game import Game, Phase
from ..model.topics import Topic
from ..model.viewpoint import Viewpoint
from .hud import HudHistory
from .logs import RecentLogs
from .ticks import DisplayValue, TickHistory, TickTime
from .timeline import last_tick

_PATIENCE_SECONDS = 2.0


class Snapshot:
    """A copy, so that it stands still while the game runs on."""

    def __init__(self, shown: Game, history: TickHistory, end: int) -> None:
        """`history` is that of the whole run, whose last tick is `end`."""
        self.shown, self.history, self.end = shown, history, end
        self.game = game = shown.run
        self.present, self.last = history.present, history.present - 1
        self.here = studied_tick(shown) if shown.is_past else self.present  # where `rewind` counts from
        self.was_running = game.phase is Phase.RUNNING
        # Tick 0 is mostly loading, so it has no frame time, but it has logs and display values.
        self.first = max(0 if history.first == 1 else history.first, self.present - TICKS_KEPT)
        logs, hud = game.state(RecentLogs), game.state(HudHistory)
        self.logs_whole_from = logs.whole_from
        self.hud = {tick: hud.rows_at(tick) for tick in range(self.first, self.present)}
        self.logs: dict[int, list[Logged]] = defaultdict(list)
        for entry in logs.entries:
            self.logs[entry.tick].append(entry)

    def time_of(self, tick: int) -> TickTime | None:
        times = self.history.times
        index = bisect_left(times, tick, key=lambda each: each.tick)
        return times[index] if index < len(times) and times[index].tick == tick else None

    def has(self, tick: int) -> bool:
        return self.first <= tick <= self.last

    def check(self, tick: int) -> int:
        if not self.has(tick):
            kept = f"ticks {self.first} to {self.last}" if self.has(self.last) else "no tick of this replay"
            advice = f"; `goto {tick}` goes there" if 0 <= tick <= self.end else ""
            raise CommandError(f"`rewind` has {kept}{advice}")
        return tick


def studied_tick(game: Game) -> int:
    """The one that is under way."""
    return game.callstack.tick if game.callstack else game.state(TickHistory).present


@dataclass
class _Viewed:
    snapshot: Snapshot | None = None


async def snapshot_of(debugger: Debugger) -> Snapshot:
    """The one that the user is looking at, or else the current game's as of now."""
    if snapshot := debugger.state(_Viewed).snapshot:
        return snapshot
    shown = debugger.game_or_ended
    game = shown.run
    await _catch_up(game, FlushTicks())
    history = _copy(game.state(TickHistory))
    await _catch_up(game, Sync())  # by then it has sent the logs of those ticks too
    if not (history.present or (game.is_past and last_tick(debugger, game))):
        raise CommandError("no tick has ended yet; a loop that no known engine drives calls tick()")
    return debugger.state(_Viewed).snapshot or Snapshot(shown, history, last_tick(debugger, shown))


async def _catch_up(game: Game, request: FlushTicks | Sync) -> None:
    """Only a running game has more to send. If it does not answer, what has come so far will do."""
    if game.phase is Phase.RUNNING and not game.is_silent:
        with suppress(CommandError, TimeoutError):
            await asyncio.wait_for(game.tell(request), _PATIENCE_SECONDS)


def _copy(history: TickHistory) -> TickHistory:
    still = TickHistory()
    still.first, still.present, still.live_from = history.first, history.present, history.live_from
    still.times, still.minimaps = history.times.copy(), history.minimaps.copy()
    still.displays = {expression: readings.copy() for expression, readings in history.displays.items()}
    return still


def look_at(debugger: Debugger, snapshot: Snapshot, tick: int) -> None:
    """Any tick of the run. The panes say what they lack."""
    debugger.state(Viewpoint).tick = tick
    debugger.state(_Viewed).snapshot = snapshot
    debugger.emit(Changed(Topic.VIEWPOINT))


def return_to_present(debugger: Debugger) -> None:
    if debugger.state(_Viewed).snapshot:
        debugger.state(Viewpoint).tick = debugger.state(_Viewed).snapshot = None
        debugger.emit(Changed(Topic.VIEWPOINT))


def viewed_history(debugger: Debugger, game: Game) -> TickHistory:
    """What panes and commands draw from."""
    snapshot = debugger.state(_Viewed).snapshot
    return snapshot.history if snapshot and snapshot.shown is game else game.run.state(TickHistory)


def viewed_end(debugger: Debugger, game: Game) -> int:
    """The run's last tick."""
    snapshot = debugger.state(_Viewed).snapshot
    return snapshot.end if snapshot else last_tick(debugger, game)


def viewed_tick(debugger: Debugger, game: Game) -> int | None:
    """The last one that had ended by the moment which the user looks at. None in the present."""
    tick = debugger.state(Viewpoint).tick
    return studied_tick(game) - 1 if tick is None and game.is_past else tick


def lacks_viewed_tick(debugger: Debugger) -> str:
    """Says so, if the preview is of a tick that the snapshot does not have."""
    snapshot, tick = debugger.state(_Viewed).snapshot, debugger.state(Viewpoint).tick
    if not snapshot or tick is None or snapshot.has(tick):
        return ""
    return f"No preview of tick {tick} is kept. Enter on the timeline goes there."


def viewed_values(debugger: Debugger, game: Game, expression: str) -> list[DisplayValue]:
    """Of a display, up to that moment. In the past the replay has read those that the run lacks."""
    tick = viewed_tick(debugger, game)
    is_preview = debugger.state(Viewpoint).tick is not None
    is_running = game.phase is Phase.RUNNING and not is_preview  # its reports are not in step
    histories = [viewed_history(debugger, game)]
    if game.origin and not is_preview:
        histories.insert(0 if is_running else 1, game.state(TickHistory))
    for history in histories:
        values = history.display_values_until(expression, tick)
        if values and (tick in (None, values[-1].tick) or is_running):
            return values
    return []


def viewed_minimap(debugger: Debugger, game: Game) -> SendMinimap | None:
    if (tick := debugger.state(Viewpoint).tick) is None:
        return game.state(TickHistory).minimap_at(None)
    return None if lacks_viewed_tick(debugger) else viewed_history(debugger, game).minimap_at(tick)


def viewed_hud(debugger: Debugger, game: Game) -> list[HudRow]:
    snapshot, tick = debugger.state(_Viewed).snapshot, debugger.state(Viewpoint).tick
    return snapshot.hud.get(tick, []) if snapshot and tick is not None else game.state(HudHistory).rows


def install(debugger: Debugger) -> None:
    viewed = debugger.state(_Viewed)

    def on_event(event: Event) -> None:
        if snapshot := viewed.snapshot:
            has_moved = isinstance(event, Running | Stopped) and event.game.run is snapshot.game
            if has_moved or debugger.current is not snapshot.shown:
                return_to_present(debugger)

    debugger.subscribe(on_event)
