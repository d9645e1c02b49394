"""The search for a value's last change, backward in widening windows."""

from dataclasses import replace

from ....protocol.messages.past import END_OF_TICK, Found, Locate, Spot
from ....protocol.messages.questions import (
    Describe,
    Described,
    FindWrite,
    WriteFound,
    end_of,
    start_for,
)
from ...errors import CommandError
from .replays import Past

_FIRST_TICKS, _WIDENING = 64, 10


async def describe(past: Past, request: Describe) -> Described:
    """Once a game has ended, the variables of its loop are only at its last tick's end."""
    spot = request.spot
    if spot.clues:
        spot = (await past.ask(spot.tick, Locate(spot), Found)).spot or spot
    try:
        return await past.ask(spot.tick, replace(request, spot=spot), Described)
    except CommandError as error:
        if spot.event != END_OF_TICK or not spot.tick or "NameError" not in str(error):
            raise
    return await past.ask(spot.tick - 1, replace(request, spot=end_of(spot.tick), depth=0), Described)


async def last_write(past: Past, search: FindWrite, floor: int = 0) -> WriteFound:
    """It has no `arrival` if there is none. It need not look before the tick `floor`."""
    reach, may_have_missed = _FIRST_TICKS, False
    while search.before.tick >= floor:
        anchor, before = search.subject.anchor, search.before
        start = max(before.tick - reach, floor)
        if anchor and (search.is_exact or anchor.mark.is_first or anchor.mark.start < start):
            search, start = replace(search, is_exact=True), anchor.mark.start
        elif anchor:
            start = min(start_for(anchor.absent) if anchor.absent else start, anchor.mark.start)
        found = WriteFound(anchor)
        if start <= before.tick:
            found = await past.ask(start, search, WriteFound)
        elif anchor and anchor.absent and not anchor.mark.is_first:  # it still has to be narrowed down
            if start_for(anchor.absent) <= before.tick:
                found = await past.ask(start_for(anchor.absent), replace(search, is_exact=False), WriteFound)
        search = replace(search, subject=replace(search.subject, anchor=found.anchor))
        if not found.is_followed:
            search = replace(search, is_exact=True)
            continue
        may_have_missed |= found.may_have_missed
        if found.tick >= 0 and (traced := await _traced(past, search, found)).arrival:
            return replace(traced, may_have_missed=may_have_missed)
        if found.tick >= 0:  # it was undone within one statement
            search = replace(_before(search, end_of(found.tick)), is_exact=bool(found.anchor))
        elif not found.anchor:
            search, reach = _before(search, end_of(start)), reach * _WIDENING
        elif found.anchor.mark.is_first or (start > before.tick and found.anchor.absent):
            break
        else:
            search = replace(_before(search, found.anchor.mark.spot), is_exact=False)
            reach *= _WIDENING
    return WriteFound(search.subject.anchor, may_have_missed=may_have_missed)


async def _traced(past: Past, search: FindWrite, found: WriteFound) -> WriteFound:
    if found.arrival:
        return found
    subject = replace(search.subject, anchor=found.near)
    search = replace(_before(search, end_of(found.tick + 1)), subject=subject, is_exact=True)
    start = found.near.mark.start if found.near else found.tick
    return await past.ask(start, replace(search, traces_from=found.tick), WriteFound)


def _before(search: FindWrite, spot: Spot) -> FindWrite:
    """It ends at that spot, if that is known to be earlier."""
    before = search.before
    is_comparable = spot.thread == before.thread or before.event == END_OF_TICK
    if spot.tick < before.tick or (spot.tick == before.tick and is_comparable and spot.event < before.event):
        return replace(search, before=spot, skips_here=False, most=-1)
    return search
