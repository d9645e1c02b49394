"""Moving about in a replay. To go back, it starts again in a new process, as the same game."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from ...protocol.messages import recording
from ...protocol.messages.recording import GoToTick
from ..backends.launch import LaunchPlan, Playable
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import (
    Diverged,
    Event,
    Exited,
    Joined,
    Logged,
    Noticed,
    Printed,
    Rejoined,
    ReplayCrashed,
    Stopped,
)
from ..model.game import Game, Phase
from ..text import counted
from .hud import HudHistory
from .rewind import RecentLogs
from .ticks import TickHistory

_OF_THE_DEBUGGER = ("breakpoint", "crash")  # categories of log entries
_ONLY_IN_A_REPLAY = "a live game cannot go back: `record save FILE` keeps it, and `hitstop replay FILE` can"


@dataclass
class _Journey:
    """On the way to a tick, what the user has seen before is not shown again."""

    goal: int | None = None
    is_under_way: bool = False
    has_started_again: bool = False
    logged: tuple[int, int] = (0, 0)  # the last entry's tick and its number in that, by this process
    last_logged: tuple[int, int] = (0, 0)  # by any
    printed: Counter[str] = field(default_factory=Counter)  # characters of each stream, by this process
    shown: Counter[str] = field(default_factory=Counter)  # the most by any


def replay_of(game: Game) -> Playable:
    """Raises CommandError."""
    process = game.backend.process
    if not (process and process.plan.replay):
        raise CommandError(_ONLY_IN_A_REPLAY)
    return process.plan.replay


async def go_to(debugger: Debugger, game: Game, tick: int | None) -> None:
    """None is the recording's end. Returns once the replay is on its way."""
    replay, journey = replay_of(game), game.state(_Journey)
    if tick is not None and tick > replay.ticks:
        raise CommandError(f"the recording has {counted(replay.ticks, 'tick')}; `goto end` goes to its end")
    if not debugger.process or game.backend.process is not debugger.process:
        raise CommandError("that replay has been restarted; `games` lists the new one")
    journey.goal, journey.is_under_way = tick, True
    if game.is_starting_again:
        return
    if game.phase in (Phase.HELD, Phase.STOPPED):
        with suppress(CommandError):  # it is past that place
            await game.go(GoToTick(game.stop_number, tick))
            return
    journey.is_under_way = journey.has_started_again = True
    debugger.start_again(game)


def install(debugger: Debugger) -> None:
    def on_event(event: Event) -> None:
        if isinstance(event, Rejoined):
            on_rejoin(event.game)
        elif isinstance(event, Joined) and event.game.is_past:
            with suppress(CommandError):
                debugger.on_notice(replay_of(event.game).describe())
        elif isinstance(event, Stopped | Exited) and event.game and event.game.is_past:
            journey = event.game.state(_Journey)
            journey.is_under_way = journey.has_started_again = False

    def on_rejoin(game: Game) -> None:
        for history in (TickHistory, HudHistory, RecentLogs):
            game.forget_state(history)
        game.state(_Journey).printed, game.state(_Journey).logged = Counter(), (0, 0)

    def as_shown(event: Event) -> Event | None:
        if isinstance(event, Printed) and event.game and event.game.is_past:
            return _unless_repeated(event, event.game)
        if isinstance(event, Logged) and event.game.is_past and event.category not in _OF_THE_DEBUGGER:
            if _is_repeated(event):
                event.game.state(RecentLogs).add(event)  # `rewind` still shows it
                return None
        elif isinstance(event, Noticed) and not event.is_error and debugger.current:
            return None if debugger.current.state(_Journey).has_started_again else event
        return event

    def go_back_from_crash(game: Game, how: str) -> bool:
        """Native code has taken the process with it, so the nearest place to stop is the last tick's end."""
        journey, last = game.state(_Journey), replay_of(game).ticks
        if journey.is_under_way and journey.goal is not None:
            return False  # it would only crash again
        debugger.emit(ReplayCrashed(game, f"the replay {how}; it goes to the last recorded tick, {last}"))
        journey.goal, journey.is_under_way, journey.has_started_again = last, True, True
        debugger.start_again(game)
        return True

    def close_with_host(plan: LaunchPlan) -> None:
        if plan.replay and plan.replay.close not in debugger.after_close:
            debugger.after_close.append(plan.replay.close)

    def on_departure(game: Game, news: recording.Diverged) -> None:
        debugger.emit(Diverged(news.tick, news.message))

    debugger.subscribe(on_event)
    debugger.filters.append(as_shown)
    debugger.before_launch.append(close_with_host)
    debugger.handle(recording.Diverged, on_departure)
    debugger.revives = go_back_from_crash
    debugger.after_rejoin = lambda game: game.send(GoToTick(0, game.state(_Journey).goal))


def _is_repeated(entry: Logged) -> bool:
    journey = entry.game.state(_Journey)
    tick, number = journey.logged
    journey.logged = entry.tick, number + 1 if entry.tick == tick else 1
    is_old = journey.logged <= journey.last_logged
    journey.last_logged = max(journey.logged, journey.last_logged)
    return is_old and journey.is_under_way


def _unless_repeated(event: Printed, game: Game) -> Printed | None:
    journey, stream = game.state(_Journey), event.stream
    if game.phase is Phase.STOPPED and not game.is_setting_off:  # by the user's own expression
        return event
    repeated = journey.shown[stream] - journey.printed[stream] if journey.is_under_way else 0
    journey.printed[stream] += len(event.text)
    journey.shown[stream] = max(journey.shown[stream], journey.printed[stream])
    return Printed(game, stream, text) if (text := event.text[repeated:]) else None
