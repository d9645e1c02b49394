"""A key that is an object has to be found in each replay, as an anchor has."""

from dataclasses import replace

from ....protocol.messages.past import Spot
from ....protocol.messages.questions import (
    Anchor,
    Anchored,
    CarryAnchor,
    FindEarliest,
    Subject,
    end_of,
    start_for,
)
from ...errors import CommandError
from .replays import Past

_LOST = "a replay cannot find the object that is the key; ask about the whole container"


async def carried(past: Past, anchor: Anchor, spot: Spot) -> Anchor | None:
    """With a mark at that spot, if it is there."""
    start = min(spot.tick, anchor.mark.start)
    return (await past.ask(start, CarryAnchor(anchor, spot), Anchored)).anchor


async def with_keys_back_to(past: Past, subject: Subject, start: int) -> Subject:
    """Each has a mark from before that tick, or else at its first moment."""
    keys = []
    for key in subject.keys:
        earliest = key
        while not earliest.mark.is_first and earliest.mark.spot.tick >= start:
            since = start_for(earliest.absent) if earliest.absent else start
            found = (await past.ask(since, FindEarliest(earliest), Anchored)).anchor
            if not found or found == earliest:
                raise CommandError(_LOST)
            earliest = found
        keys.append(earliest)
    return replace(subject, keys=keys)


async def with_keys_for(past: Past, subject: Subject, start: int) -> Subject:
    """Each has a mark that a replay passes which sets out from that tick."""
    keys = []
    for key in (await with_keys_back_to(past, subject, start)).keys:
        if not (found := await carried(past, key, end_of(start)) if key.mark.start < start else key):
            raise CommandError(_LOST)
        keys.append(found)
    return replace(subject, keys=keys)
