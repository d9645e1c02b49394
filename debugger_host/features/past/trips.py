"""A trip is one command's way through the past. It ends at a new stop, or else leaves all as it was."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from enum import Enum, auto

from ....protocol.messages.control import DebugResume, Resumed, StopReason
from ....protocol.messages.past import END_OF_TICK, GoToSpot, Whereabouts, WhereIsStop
from ....protocol.messages.recording import GoToTick
from ...backends.spawner import HiddenAgent
from ...errors import CommandError
from ...model.debugger import Debugger
from ...model.events import Event, Logged, Noticed, Printed, ReplayCrashed, Running, Searching, Stopped
from ...model.game import Game, Phase, Standing
from ...text import counted
from ..hud import HudHistory
from ..logs import RecentLogs
from ..ticks import TickHistory, settings_of
from ..watch import copy_watches
from .renumbering import tell_reloads
from .replays import Past
from .watching import take_watches_along

_PROGRESS_SECONDS = 1.0
_MAIN_THREAD = 0


class ReplayCrashError(CommandError):
    pass


class _Stage(Enum):
    BEGUN = auto()
    PAUSED = auto()  # it has paused the game, which runs on if the trip leads nowhere
    MOVED = auto()  # for good: the replay that is shown has run on, or the former one has been ended
    OVER = auto()  # faces hear everything again


@asynccontextmanager
async def trip_of(
    debugger: Debugger, game: Game, what: str, *, is_seen: bool = True
) -> AsyncIterator["Trip"]:
    """`what` is shown with the progress. No face hears of a stop on the way, but only of the last."""
    trip = Trip(Past.of(debugger, game))
    with debugger.searching(what, trip.as_shown):
        progress = asyncio.create_task(_show_progress(trip))
        try:
            await trip.measure()
            yield trip
            await trip.finish()
        except BaseException:
            trip.undo()
            raise
        finally:
            progress.cancel()
        if is_seen:
            trip.announce()


async def _show_progress(trip: "Trip") -> None:
    debugger = trip.past.debugger
    while True:
        await asyncio.sleep(_PROGRESS_SECONDS)
        tick = trip.past.spawner.progress if trip.past.spawner else 0
        debugger.emit(
            Searching(f"{debugger.search}: replaying tick {tick:,} of {trip.ticks:,}; Ctrl-C ends it")
        )


class Trip:
    def __init__(self, past: Past) -> None:
        self.past, self._debugger = past, past.debugger
        self.ticks = 0  # that the recording has
        self._set_out_from = self.game
        self._former: tuple[HiddenAgent | None, Standing] | None = None  # kept until the trip has succeeded
        self._former_histories: list[Callable[[], None]] = []
        self._stage = _Stage.BEGUN
        self._measured_at: tuple[Phase, int] | None = None  # how the recorded game stood

    @property
    def game(self) -> Game:
        return self.past.game.shown

    def as_shown(self, event: Event) -> Event | None:
        if self._stage is _Stage.OVER:
            return event
        if type(event) is Noticed and not event.is_error:
            return event if self.past.is_unsaid(event.message) else None
        if isinstance(event, Stopped | Running | Printed | Logged) and event.game is self.game:
            is_our_pause = isinstance(event, Stopped) and event.callstack.reason is StopReason.PAUSE
            is_crash = isinstance(event, Logged) and event.category == "crash"
            return event if is_crash or not (self.game.is_past or is_our_pause) else None
        return event

    # Where it sets out from.

    async def measure(self) -> None:
        """That flushes the recording, so it is done again only if the game may have run since."""
        game, stop = self.past.game, self.past.game.callstack
        may_be_in_a_call = stop and stop.reason is StopReason.PAUSE and not game.past
        stands = game.phase, game.stop_number
        if stands != self._measured_at or game.phase is Phase.RUNNING or may_be_in_a_call:
            self._measured_at, self.ticks = stands, await self.past.ticks()
            await self.past.try_deeds()

    async def stand_still(self) -> None:
        """Pauses a running game."""
        game = self.game
        if game.phase is Phase.RUNNING and not game.is_silent and not self._has_crashed():
            self._stage = _Stage.PAUSED
            game.pause()
            await self._debugger.until(lambda: game.phase is not Phase.RUNNING or game.is_silent)

    async def stand_at_a_stop(self) -> Game:
        """In a game that has ended, that is its end."""
        await self.stand_still()
        if self.game.phase is Phase.HELD:
            raise CommandError("the game has not started, so it has no past")
        if self.game.phase is not Phase.STOPPED:
            await self.go_to_tick(None)
        return self.game

    async def whereabouts(self) -> Whereabouts:
        """Of the stop, with an exact spot."""
        game = await self.stand_at_a_stop()
        where = await game.ask(WhereIsStop(game.stop_number, game.frame_handle()), Whereabouts)
        await self.measure()
        if where.spot.tick > self.ticks:
            raise CommandError(f"the recording has ended, at tick {self.ticks}; `goto` leads there")
        found = await self.past.locate(where.spot)
        return replace(where, spot=found.spot or where.spot, behind=found.behind or where.behind)

    # Where it goes.

    async def go_to_tick(self, tick: int | None) -> None:
        """None is the recording's end."""
        await self.stand_still()
        await self.measure()
        if tick is not None and tick > self.ticks:
            ticks = counted(self.ticks, "tick")
            raise CommandError(f"the recording has {ticks}; `goto end` goes to its end")
        goal = self.ticks if tick is None else tick
        try:
            replay = await self.past.start(self._held_before(goal), unless_at=self._tick_to_run_on_from(goal))
            await self._arrive(replay, GoToTick(0 if replay else self.game.stop_number, tick))
            if replay and tick:
                self.past.expect_step_back(tick - 1)
        except ReplayCrashError as crash:
            if tick is not None:
                raise
            await self.go_back_from_crash(str(crash))

    async def go_back_from_crash(self, why: str) -> None:
        """Native code has taken the process with it, so the nearest place to stop is the last tick's end."""
        self._debugger.emit(
            ReplayCrashed(self.game, f"{why}; it goes to the last recorded tick, {self.ticks}")
        )
        await self.go_to_tick(self.ticks)

    async def go_to_spot(self, request: GoToSpot) -> None:
        await self._arrive(await self.past.start(self._held_before(request.spot.tick)), request)

    async def come_again(self) -> None:
        """To the same stop, in a replay that the user has not altered."""
        game, where = self.game, await self.whereabouts()
        chosen, has_crashed = game.frame_index, game.error and game.error.uncaught
        if (where.spot.event, where.spot.tick) == (END_OF_TICK, self.ticks) or (
            has_crashed and where.spot.thread == _MAIN_THREAD
        ):
            await self.go_to_tick(None)
        else:
            await self.go_to_spot(GoToSpot(where.spot, trail=where.trail))
        if game.thread and chosen < len(game.thread.frames):
            game.frame_index = chosen

    def _held_before(self, tick: int) -> int:
        """For `boxes`, a replay has to follow the drawing of the frame that it will show."""
        return max(tick - bool(settings_of(self._debugger).boxes), 0)

    def _tick_to_run_on_from(self, goal: int) -> int:
        """Of the replay that is shown, or -1 if that cannot get there."""
        game, stop = self.game, self.game.callstack
        if not stop or not game.is_past or game.is_altered or game.error or self._has_crashed():
            return -1
        is_last = stop.reason in (StopReason.END, StopReason.DIVERGED)
        has_grown = game.origin and goal > game.state(_Played).ticks
        return -1 if is_last or has_grown or stop.tick >= goal else stop.tick

    def _has_crashed(self) -> bool:
        return bool(self.past.shown_replay and self.past.shown_replay.why_gone)

    async def _arrive(self, replay: HiddenAgent | None, request: GoToTick | GoToSpot) -> None:
        """With no new replay, the one that is shown runs on."""
        if replay:
            await self._show(replay)
        elif not self._former:
            self._stage = _Stage.MOVED
        game = self.game
        try:
            await game.go(request)
        except CommandError:
            if not self._has_crashed():
                raise
        await self._debugger.until(lambda: game.phase is not Phase.RUNNING or self._has_crashed())
        if game.phase is not Phase.STOPPED:
            shown = self.past.shown_replay
            raise ReplayCrashError(shown.why_gone if shown else "the replay has ended")

    async def _show(self, replay: HiddenAgent) -> None:
        past, debugger, backend = self.past, self._debugger, await replay.backend()
        await tell_reloads(replay, past.reloads)
        if not self.game.is_past:
            past.game.past = Game(past.game.number, backend, debugger, origin=past.game)
            copy_watches(past.game, self.game)
        game = self.game
        if self._former:
            past.end(past.shown_replay)
        self._former = self._former or (past.shown_replay, game.standing)
        past.shown_replay, debugger.current = replay, game
        game.state(_Played).ticks = self.ticks
        forgotten = [game.forget_state(history) for history in (TickHistory, HudHistory, RecentLogs)]
        self._former_histories = self._former_histories or forgotten
        debugger.serve(game, Standing(backend))
        past.tell_news(replay)

    # How it ends.

    async def finish(self) -> None:
        if self._former:
            self.past.end(self._former[0])
            self._former, self._stage = None, _Stage.MOVED
            await take_watches_along(self.past, self.game)
        if self._stage is _Stage.MOVED:
            self.past.game.is_following = False  # it waits for `present` now, and no longer for another game
        else:
            self.undo()

    def announce(self) -> None:
        game, stage, self._stage = self.game, self._stage, _Stage.OVER
        if stage is _Stage.MOVED and game.callstack:
            self._debugger.emit(Running(self._set_out_from))
            self._debugger.emit(Stopped(game, game.callstack, game.error))

    def undo(self) -> None:
        past, debugger = self.past, self._debugger
        if self._former and not self._set_out_from.is_past:
            past.leave()
        elif self._former:
            past.end(past.shown_replay)
            past.shown_replay = self._former[0]
            for bring_back in self._former_histories:
                bring_back()
            debugger.serve(self.game, self._former[1])
        game, self._former = self.game, None
        stage, stop = self._stage, game.callstack
        if stage is _Stage.MOVED and game.phase is Phase.RUNNING:  # it cannot come back, so it stops there
            self._stage = _Stage.OVER
            debugger.emit(Running(game))
            game.pause()
        elif stage is _Stage.MOVED:
            self.announce()
        elif stage is _Stage.PAUSED and stop and stop.reason is StopReason.PAUSE:
            self._stage = _Stage.BEGUN
            game.send(DebugResume(stop.stop))
            game.on_resumed(Resumed(stop.stop))
        elif stage is _Stage.PAUSED and game.is_past:  # a stop of its own came before the pause
            self._stage = _Stage.MOVED
            self.announce()


class _Played:
    ticks = 0  # that the recording had when the replay was started


async def recover(past: Past, why: str) -> None:
    """The replay that is shown has crashed."""
    debugger, game = past.debugger, past.game.shown
    if debugger.search:  # that trip finds out
        debugger.wake()
        return
    try:
        async with trip_of(debugger, game, "the way back") as trip:
            await trip.go_back_from_crash(why)
    except CommandError:
        past.leave()
        if past.game.is_past:
            await debugger.kill()
        raise
