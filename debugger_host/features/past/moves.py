"""The ways to move about in time."""

from contextlib import suppress
from dataclasses import replace

from ....breakpoints.model import Breakpoint
from ....protocol.messages.base import Message
from ....protocol.messages.breakpoints import Edit, EditBreakpoints
from ....protocol.messages.control import StopReason
from ....protocol.messages.logs import SetErrorStops
from ....protocol.messages.past import (
    END_OF_TICK,
    Behind,
    FindLast,
    Found,
    GoToSpot,
    Sought,
    Spot,
    Whereabouts,
)
from ....protocol.messages.questions import ReadTicks
from ...errors import CommandError
from ...model.debugger import Debugger
from ...model.events import Running, Stopped
from ...model.game import Game, Phase
from ..errors import ErrorStops
from .history import last_turn
from .replays import Past, Pasts
from .trips import Trip, trip_of
from .watching import last_watch_stop, stopping_watches

_WIDENING = 8  # each search that finds nothing reaches back this many times as far
_FIRST_TICKS_FOR_A_STOP, _FIRST_TICKS_FOR_A_CALL = 8, 512


async def go_to(debugger: Debugger, tick: int | None) -> None:
    """None is the recording's end."""
    async with trip_of(debugger, debugger.game_or_ended, "`goto`") as trip:
        await trip.go_to_tick(tick)


async def go_back_ticks(debugger: Debugger, count: int) -> None:
    async with trip_of(debugger, debugger.game_or_ended, "`tick`") as trip:
        await trip.stand_still()
        stop, is_held = trip.game.callstack, trip.game.phase is Phase.HELD
        await trip.go_to_tick(max((stop.tick if stop else 0 if is_held else trip.ticks) - count, 0))


def return_to_live_game(debugger: Debugger) -> None:
    game = debugger.game_or_ended
    if not (live := game.origin):
        how = "a replay of a file has no live game" if game.is_past else "this is the present"
        raise CommandError(f"{how}; `goto` and the reverse commands lead to the past")
    debugger.emit(Running(game))
    Past.of(debugger, game).leave()
    if not live.callstack:
        raise CommandError(
            f"the game {'is' if live.is_live else 'has'} {live.phase.value}, and is at no stop"
        )
    debugger.emit(Stopped(live, live.callstack, live.error))


async def ready_to_run(debugger: Debugger) -> Game | None:
    """The current game, with what the user has changed in the past undone.

    None at the end of a live game's past, from where the next place is the present.
    """
    game = debugger.game
    if game.origin and game.origin.callstack and game.callstack and game.callstack.reason is StopReason.END:
        return_to_live_game(debugger)
        return None
    if game.is_altered and game.phase is Phase.STOPPED:
        async with trip_of(debugger, game, "undoing your expression", is_seen=False) as trip:
            await trip.come_again()
    elif game.is_past and (past := debugger.state(Pasts).of_game.get(game)) and past.untried_deeds:
        async with trip_of(debugger, game, "finding your changes", is_seen=False):
            pass  # a file is played with no other trip, and each begins with that
    return game


async def reverse_step(debugger: Debugger) -> None:
    async with trip_of(debugger, debugger.game_or_ended, "`reverse-step`") as trip:
        await _go_to_last_statement(trip, await trip.whereabouts(), 0)


async def reverse_next(debugger: Debugger) -> None:
    async with trip_of(debugger, debugger.game_or_ended, "`reverse-next`") as trip:
        where = await trip.whereabouts()
        if began := await _where_next_began(trip, where):
            await trip.go_to_spot(GoToSpot(began, trail=where.trail[:-1]))
        else:
            await _go_to_last_statement(trip, where, where.depth, where.trail[:-1])


async def _where_next_began(trip: Trip, where: Whereabouts) -> Spot | None:
    """A `next` from a call's last statement lands where one from its caller does, so it has to be known."""
    if where.trail and where.depth == where.spot.depth:
        with suppress(CommandError):  # a replay cannot tell
            return await trip.past.exact(where.trail[-1], before=where.spot)
    return None


async def reverse_finish(debugger: Debugger) -> None:
    async with trip_of(debugger, debugger.game_or_ended, "`reverse-finish`") as trip:
        where = await trip.whereabouts()
        if where.depth < 2:
            raise CommandError("nothing of the game's own has called this frame")
        await _go_to_last_statement(trip, where, where.depth - 1)


async def _go_to_last_statement(
    trip: Trip, where: Whereabouts, depth: int, trail: list[Spot] | None = None
) -> None:
    """Of the frame at that depth, or with 0 of any frame."""
    spot = _known_statement(where.behind or Behind(), depth) or await _find_statement(trip, where.spot, depth)
    await trip.go_to_spot(GoToSpot(spot, trail=trail or []))


def _known_statement(behind: Behind, depth: int) -> Spot | None:
    return next((it for it in behind.of_frames if it.depth == depth), None) if depth else behind.of_thread


async def _find_statement(trip: Trip, here: Spot, depth: int) -> Spot:
    sought, reach, is_again = Sought.OF_FRAME if depth else Sought.STATEMENT, int(not here.event), False
    while True:
        start = max(here.tick - reach, 0)
        found = await trip.past.ask(start, FindLast(sought, here, depth, is_again), Found)
        if found.spot:
            return found.spot
        if not start:
            raise CommandError("the recording begins here")
        reach, is_again = reach * _WIDENING or 1, True
        if found.only_tick and reach >= _WIDENING:
            before = Spot(start - 1, here.thread, END_OF_TICK)
            here, reach = await _where_call_began(trip, before, depth), 0


async def _where_call_began(trip: Trip, before: Spot, depth: int) -> Spot:
    """The end of the first tick at which that frame was waiting for the same call as at `before`."""
    reach = _FIRST_TICKS_FOR_A_CALL
    while True:
        start = max(before.tick - reach, 0)
        first = (await trip.past.ask(start, FindLast(Sought.CALL, before, depth), Found)).only_tick or 0
        before, reach = replace(before, tick=max(first - 1, 0)), reach * _WIDENING
        if first > start or not start:
            return before


async def reverse_continue(debugger: Debugger) -> None:
    async with trip_of(debugger, debugger.game_or_ended, "`reverse-continue`") as trip:
        here = (await trip.whereabouts()).spot
        if found := await _last_stop_or_write(trip, here, _stops_of(debugger)):
            await trip.go_to_spot(found)
        else:
            first = Spot(0, is_at_statement=True)
            await trip.go_to_spot(GoToSpot(first, StopReason.START, "the recording begins here"))


def _stopping(debugger: Debugger) -> list[Breakpoint]:
    return [each for each in debugger.breakpoints.active if not each.log]


def _stops_of(debugger: Debugger) -> list[Message]:
    """A count of hits has no meaning backward, so every hit stops."""
    points = [replace(each, hits=0, hit_rule="") for each in _stopping(debugger) if not each.is_when]
    errors = debugger.state(ErrorStops)
    return [
        EditBreakpoints([Edit(True, each) for each in points]),
        SetErrorStops(errors.raised, errors.uncaught),
    ]


async def _last_stop_or_write(trip: Trip, here: Spot, stops: list[Message]) -> GoToSpot | None:
    """Each kind is sought ever farther back, so that no search goes far beyond the answer."""
    watches, stop = stopping_watches(trip.past, trip.game), trip.game.callstack
    is_at_write = bool(stop and stop.reason is StopReason.WATCH)
    conditions = [each.condition for each in _stopping(trip.past.debugger) if each.is_when]
    reach = _FIRST_TICKS_FOR_A_STOP if watches or conditions else here.tick
    while True:
        floor, last = max(here.tick - reach, 0), None
        if (found := await _last_stop(trip, here, stops, floor)) and found.spot:
            last = GoToSpot(found.spot, found.reason, found.message, found.details)
        for condition in conditions:
            request = ReadTicks(condition, here.tick - (here.event == 0), [], is_condition=True)
            for tick in (await last_turn(trip.past, request, max(floor - 1, 0))).ticks:
                first = Spot(tick, is_at_statement=True)  # where `break when` stops
                if not (last and _order(first) <= _order(last.spot)):
                    last = GoToSpot(first, StopReason.BREAKPOINT, f"`{condition}` turned true")
        for watch in watches:
            since = last.spot.tick if last else floor
            write = await last_watch_stop(trip.past, watch, here, since, is_at_write=is_at_write)
            if write and not (last and _order(write.spot) <= _order(last.spot)):
                last = write
        if (last and last.spot.tick >= floor) or not floor:
            return last
        here, reach, is_at_write = Spot(floor - 1, event=END_OF_TICK), reach * _WIDENING, False


def _order(spot: Spot) -> tuple[int, int, bool]:
    return spot.tick, spot.event, spot.is_at_statement


async def _last_stop(trip: Trip, before: Spot, stops: list[Message], floor: int) -> Found | None:
    reach = _FIRST_TICKS_FOR_A_STOP
    while before.tick >= floor:
        start = max(before.tick - reach, floor)
        found = await trip.past.ask(start, FindLast(Sought.STOP, before), Found, stops)
        if (tick := found.only_tick) is not None:
            until = before if tick == before.tick else Spot(tick, event=END_OF_TICK)
            found = await trip.past.ask(tick, FindLast(Sought.STOP, until), Found, stops)
        if found.spot:
            return found
        before, reach = Spot((tick or start) - 1, event=END_OF_TICK), reach * _WIDENING
    return None
