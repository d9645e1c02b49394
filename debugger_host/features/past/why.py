"""`why`: to the write that last changed a value."""

from dataclasses import replace

from ....protocol.messages.control import StopReason
from ....protocol.messages.past import END_OF_TICK, Whereabouts
from ....protocol.messages.questions import Describe, FindWrite, end_of
from ...errors import CommandError
from ...model.debugger import Debugger
from ...model.game import Game, Phase
from .trips import Trip, trip_of
from .writes import describe, last_write


class _Last:
    """What another `why` goes on with, as long as the user stays at the stop that the last one led to."""

    text = ""
    stop = 0
    search: FindWrite | None = None
    ends_with_call = False  # the value came as an argument


async def why(debugger: Debugger, text: str) -> None:
    async with trip_of(debugger, debugger.game_or_ended, "`why`") as trip:
        last, game = trip.past.game.state(_Last), trip.game
        is_there = game.is_past and game.stop_number == last.stop and is_in_first_frame(game)
        is_again = is_there and (not text or (text == last.text and not last.ends_with_call))
        if is_again and last.search:
            search = last.search
        elif text or last.text:
            search = await _new_search(trip, text or last.text)
        else:
            raise CommandError("usage: why EXPR; alone, it goes on with the last one")
        found, subject = await last_write(trip.past, search)
        if not (arrival := found.arrival):
            raise CommandError(_why_none(search, is_again and last.ends_with_call, is_again))
        await trip.go_to_spot(arrival)
    subject = replace(subject, anchor=found.near)
    is_within_tick = bool(found.near and found.near.mark.spot.event != END_OF_TICK)
    last.search = FindWrite(
        subject, end_of(found.tick + 1), found.tick - 1, is_within_tick, most=found.ordinal
    )
    last.text, last.stop = subject.text, trip.game.stop_number
    last.ends_with_call = found.is_origin and subject.text.isidentifier()


def is_in_first_frame(game: Game) -> bool:
    return bool(game.callstack and (game.thread_index, game.frame_index) == (0, game.callstack.frame))


async def where_asked(trip: Trip) -> Whereabouts:
    """Its depth is 0 if the user is at no stop."""
    game = trip.game
    is_stopped = game.phase is Phase.STOPPED
    if is_stopped and game.frame and game.frame.library:
        raise CommandError("this frame is a library's; `up` leads to one of the game's own")
    where = await trip.whereabouts()
    return where if is_stopped else replace(where, depth=0)


async def _new_search(trip: Trip, text: str) -> FindWrite:
    stop, where = trip.game.callstack, await where_asked(trip)
    if not (subject := (await describe(trip.past, Describe(text, where.spot, where.depth))).subject):
        raise CommandError("a replay does not come to this place")
    is_at_write = bool(stop and stop.reason is StopReason.WATCH and stop.message.startswith(f"{text}: "))
    return FindWrite(subject, where.spot, where.spot.tick - 1, skips_here=is_at_write)


def _why_none(search: FindWrite, is_argument: bool, is_again: bool) -> str:
    text = search.subject.text
    if is_argument:
        return f"{text} had no value before this; ask `why` about what this line gives it"
    return f"nothing changed {text} before this" if is_again else f"nothing has changed {text}"
