"""The search for a value's last change, backward in widening windows."""

from dataclasses import replace

from ....protocol.messages.past import END_OF_TICK, Spot
from ....protocol.messages.questions import (
    Describe,
    Described,
    FindWrite,
    Subject,
    WriteFound,
    end_of,
    start_for,
)
from ...errors import CommandError
from .keys import with_keys_back_to, with_keys_for
from .replays import Past

_FIRST_TICKS, _WIDENING = 64, 10
_FEW_TICKS = 8  # to skim them costs less than one more replay


async def describe(past: Past, request: Describe) -> Described:
    """Once a game has ended, the variables of its loop are only at its last tick's end."""
    spot = await past.exact(request.spot)
    try:
        return await past.ask(spot.tick, replace(request, spot=spot), Described)
    except CommandError as error:
        if spot.event != END_OF_TICK or not spot.tick or "NameError" not in str(error):
            raise
    return await past.ask(spot.tick - 1, replace(request, spot=end_of(spot.tick), depth=0), Described)


async def last_write(past: Past, search: FindWrite, floor: int = 0) -> tuple[WriteFound, Subject]:
    """With no `arrival` if there is none; and what it followed last. It need not look before tick `floor`."""
    # Most answers are near, and then only the ticks since need skimming, which is slow.
    reach, skims = _FIRST_TICKS, search.is_for_watch and search.before.tick - floor <= _FEW_TICKS
    while search.before.tick >= floor:
        anchor, before = search.subject.anchor, search.before
        start = max(before.tick - reach, floor)
        if anchor and anchor.mark.start > before.tick:  # it is known only later
            if anchor.mark.is_first or (anchor.absent and start_for(anchor.absent) > before.tick):
                break
            search = replace(search, is_exact=False)
        if anchor and (search.is_exact or anchor.mark.is_first or anchor.mark.start < start):
            search, start = replace(search, is_exact=True), anchor.mark.start
        elif anchor and anchor.absent:
            start = start_for(anchor.absent)
        search = replace(search, subject=await with_keys_back_to(past, search.subject, start))
        if any(key.mark.is_first and key.mark.start > before.tick for key in search.subject.keys):
            break
        found = await _ask(past, start, replace(search, skims=skims))
        search = replace(search, subject=replace(search.subject, anchor=found.anchor))
        if found.anchor and not found.is_followed:
            mark = found.anchor.mark
            is_empty = not mark.is_first and mark.spot == Spot(before.tick, before.thread, before.event)
            search = replace(search, is_exact=not is_empty)
            continue
        has_skimmed, skims = skims, True
        if not has_skimmed and found.tick < 0:
            reach *= _WIDENING
            continue
        if not has_skimmed and found.tick < search.traces_from:
            start, found = found.tick, await _skimmed_since(past, search, found)
        traced = await _traced(past, search, found)
        if traced.heir and traced.heir.anchor:
            before = traced.heir.anchor.mark.spot
            search = FindWrite(traced.heir, before, traced.tick, False, search.is_for_watch)
        elif traced.arrival:
            return traced, search.subject
        elif found.tick >= 0:  # it was undone within one statement
            search = replace(_before(search, end_of(found.tick)), is_exact=bool(found.anchor))
        elif not found.anchor:
            search, reach = _before(search, end_of(start)), reach * _WIDENING
        elif found.anchor.mark.is_first:
            break
        else:
            search = replace(_before(search, found.anchor.mark.spot), is_exact=False)
            reach *= _WIDENING
    return WriteFound(), search.subject


async def _skimmed_since(past: Past, search: FindWrite, found: WriteFound) -> WriteFound:
    """That change, unless a later one was undone within its tick."""
    search = replace(search, subject=replace(search.subject, anchor=found.near), is_exact=True)
    start = found.near.mark.start if found.near else found.tick
    return await _ask(past, start, replace(search, traces_also=found.tick))


async def _traced(past: Past, search: FindWrite, found: WriteFound) -> WriteFound:
    if found.arrival or found.tick < 0:
        return found
    subject = replace(search.subject, anchor=found.near)
    search = replace(_before(search, end_of(found.tick + 1)), subject=subject, is_exact=True)
    start = found.near.mark.start if found.near else found.tick
    return await _ask(past, start, replace(search, traces_from=found.tick))


async def _ask(past: Past, start: int, search: FindWrite) -> WriteFound:
    subject = await with_keys_for(past, search.subject, start)
    return await past.ask(start, replace(search, subject=subject), WriteFound)


def _before(search: FindWrite, spot: Spot) -> FindWrite:
    """It ends at that spot, if that is known to be earlier."""
    before = search.before
    is_comparable = spot.thread == before.thread or before.event == END_OF_TICK
    if spot.tick < before.tick or (spot.tick == before.tick and is_comparable and spot.event < before.event):
        return replace(search, before=spot, skips_here=False, most=-1)
    return search
