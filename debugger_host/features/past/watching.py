"""Watches in the past: each stays with its object across a move, and stops `reverse-continue`."""

from contextlib import suppress
from dataclasses import replace

from ....protocol.messages.live import Watching
from ....protocol.messages.past import GoToSpot, Spot, Whereabouts, WhereIsStop
from ....protocol.messages.questions import (
    Anchor,
    Describe,
    DescribeWatches,
    FindWrite,
    Subject,
    WatchesDescribed,
    WatchSubject,
)
from ...errors import CommandError
from ...model.events import Noticed
from ...model.game import Game
from ..watch import Origin, Watchpoint, set_class_watch_again, set_watch_again, watchpoints
from .keys import carried
from .replays import Past
from .writes import describe, last_write

_FARTHEST_TICKS = 3600  # to follow an object, since a replay has to run all that way


async def _subject_of(past: Past, watch: Watchpoint) -> Subject:
    if not (origin := watch.origin):
        raise CommandError("it was set in a frame that a replay cannot find")
    if not origin.subject:
        await _describe_together(past, origin)
    if not origin.subject:
        request = Describe(watch.expression, origin.spot, origin.depth, is_for_watch=True)
        origin.subject = (await describe(past, request)).subject
    if not origin.subject:
        raise CommandError("a replay does not come to the place where it was set")
    return replace(origin.subject, condition=watch.condition)


async def _describe_together(past: Past, like: Origin) -> None:
    """One replay serves all that were set there. If it fails, each finds out why by itself."""
    origins = [
        (watch.expression, own)
        for watch in watchpoints(past.game.shown)
        if (own := watch.origin) and own == like and not watch.home
    ]
    if len(origins) > 1:
        with suppress(CommandError):
            request = DescribeWatches([text for text, _ in origins], await past.exact(like.spot), like.depth)
            subjects = (await past.ask(request.spot.tick, request, WatchesDescribed)).subjects
            if len(subjects) == len(origins):
                for (_, origin), subject in zip(origins, subjects, strict=True):
                    origin.subject = subject


async def take_watches_along(past: Past, game: Game) -> None:
    """To a replay's new process."""
    moved: list[tuple[Anchor, Anchor]] = []  # many start from one object
    for watch in watchpoints(game):
        if watch.home:
            await set_class_watch_again(past.debugger, game, watch)
            continue
        try:
            subject = await _at_stop(past, game, await _subject_of(past, watch), moved)
            await game.ask(WatchSubject(game.stop_number, watch.number, subject, watch.logs), Watching)
        except CommandError as error:
            await set_watch_again(past.debugger, game, watch, str(error))
        else:
            assert watch.origin
            watch.origin.subject = subject  # so that the next move has less far to go


async def _at_stop(past: Past, game: Game, subject: Subject, moved: list[tuple[Anchor, Anchor]]) -> Subject:
    if not (subject.anchor or subject.keys):
        return subject
    spot = (await game.ask(WhereIsStop(game.stop_number), Whereabouts)).spot

    async def here(anchor: Anchor) -> Anchor:
        if found := next((new for old, new in moved if old == anchor), None):
            return found
        if abs(spot.tick - anchor.mark.start) > _FARTHEST_TICKS:
            raise CommandError(f"it follows its object for {_FARTHEST_TICKS:,} ticks at most")
        if not (found := await carried(past, anchor, await past.exact(spot))):
            raise CommandError("its object is not there at this place")
        moved.append((anchor, found))
        return found

    anchor = await here(subject.anchor) if subject.anchor else None
    return replace(subject, anchor=anchor, keys=[await here(each) for each in subject.keys])


def stopping_watches(past: Past, game: Game) -> list[Watchpoint]:
    """On the way back. It says which ones do not."""
    watches = [each for each in watchpoints(game) if not each.logs]
    for subject in (each.subject for each in watches if each.home):
        advice = "`why` finds the last write to one object"
        past.debugger.emit(Noticed(f"`reverse-continue` does not stop for the watch on {subject}; {advice}"))
    return [each for each in watches if not each.home]


async def last_watch_stop(
    past: Past, watch: Watchpoint, before: Spot, floor: int, *, is_at_write: bool
) -> GoToSpot | None:
    try:
        subject = await _subject_of(past, watch)
    except CommandError as error:
        advice = f"`unwatch {watch.number}` removes it"
        raise CommandError(f"the watch on {watch.expression} cannot go back: {error}; {advice}") from error
    search = FindWrite(subject, before, before.tick - 1, is_for_watch=True, skips_here=is_at_write)
    arrival = (await last_write(past, search, floor))[0].arrival
    return arrival and replace(arrival, details=arrival.details | {"watch": str(watch.number)})
