"""`history` and `when`: an expression at the end of each past tick, and the hits of a breakpoint."""

import ast
import math
from array import array
from dataclasses import replace
from typing import NamedTuple

from ....breakpoints.model import Breakpoint
from ....breakpoints.syntax import parse_expression
from ....protocol.messages.inspection import MAX_PAGE_SIZE
from ....protocol.messages.past import END_OF_TICK, Spot, Whereabouts, WhereIsStop
from ....protocol.messages.questions import Binding, Describe, Listed, ListHits, ReadTicks, end_of, start_for
from ...errors import CommandError
from ...model.debugger import Debugger
from ...model.game import Game, Phase
from ..plots import keep_plot
from ..ticks import DisplayValue
from .replays import Past
from .trips import Trip, trip_of
from .why import is_in_first_frame, where_asked
from .writes import describe

_FIRST_TICKS, _WIDENING = 300, 8
_LONG_TICKS = 3000


class Readings(NamedTuple):
    values: list[DisplayValue]
    notes: list[str]


class _LastWhen:
    """What another `when` goes on with, as long as the user stays at the stop that the last one led to."""

    stop = 0
    request: ReadTicks | None = None


async def history(debugger: Debugger, text: str) -> Readings:
    async with trip_of(debugger, debugger.game_or_ended, "`history`") as trip:
        request = await _request(trip, text)
        listed = await _read(trip.past, request, 0)
    if not listed.ticks:
        raise CommandError(f"what {text} is about was made after the last tick's end; try `why`")
    if not listed.has_value:
        raise CommandError(f"{text} has no value at any tick's end: {listed.problem}")
    numbers = [each if math.isfinite(each) else None for each in array("d", listed.numbers)]
    values = list(map(DisplayValue, listed.ticks, listed.texts, numbers))
    keep_plot(debugger, trip.past.game, text, values)
    notes = [f"{each.name} is {each.constant} throughout" for each in request.bindings if each.constant]
    if listed.left_out:
        notes.append(f"the first {listed.left_out:,} values are left out, since an answer holds no more")
    elif listed.ticks[0] > 1:
        notes.append(f"before tick {listed.ticks[0]}, what it is about was not there")
    return Readings(values, notes)


async def hits(debugger: Debugger, point: Breakpoint) -> Readings:
    async with trip_of(debugger, debugger.game_or_ended, "`history`") as trip:
        game = trip.game
        if game.callstack and game.callstack.tick <= trip.ticks:
            before = await trip.past.exact((await game.ask(WhereIsStop(game.stop_number), Whereabouts)).spot)
        elif game.phase is Phase.RUNNING:
            before = end_of(_last_tick(trip))
        else:
            before = Spot(trip.ticks, event=END_OF_TICK)
        listed = await trip.past.ask(0, ListHits(str(point), before), Listed)
    notes = [listed.problem] if listed.problem else []
    if listed.left_out:
        notes.append(f"the first {listed.left_out:,} hits are left out, since an answer holds no more")
    return Readings(
        [DisplayValue(*each, None) for each in zip(listed.ticks, listed.texts, strict=True)], notes
    )


async def when(debugger: Debugger, text: str) -> None:
    async with trip_of(debugger, debugger.game_or_ended, "`when`") as trip:
        last, game = trip.past.game.state(_LastWhen), trip.game
        is_there = game.is_past and game.stop_number == last.stop and is_in_first_frame(game)
        if is_there and last.request and text in ("", last.request.text):
            request, how = last.request, "did not turn true at any earlier tick's end"
        elif text or last.request:
            request = await _request(trip, text or (last.request.text if last.request else ""))
            request, how = replace(request, is_condition=True), "has not been true at any tick's end"
        else:
            raise CommandError("usage: when CONDITION; alone, it goes on with the last one")
        if not (turn := await last_turn(trip.past, request)).ticks:
            raise CommandError(f"{request.text} {how}" + (turn.problem and f": {turn.problem}"))
        await trip.go_to_tick(turn.ticks[-1])
    last.request = replace(request, last=turn.ticks[-1] - 1, bindings=turn.bindings)
    last.stop = trip.game.stop_number


async def last_turn(past: Past, request: ReadTicks, after: int = 0) -> Listed:
    """Its one tick is the last at whose end the condition turned true. It has none if there is none."""
    reach, has_value, problem = _FIRST_TICKS, False, ""
    while request.last > after:
        start = max(request.last - reach, after)
        if (listed := await _read(past, request, start)).ticks:
            return listed
        has_value, problem = has_value or listed.has_value, problem or listed.problem
        if any(each.anchor and each.anchor.mark.start > start for each in listed.bindings):
            break  # that object was not there before
        request, reach = replace(request, last=start, bindings=listed.bindings), reach * _WIDENING
    return Listed(problem="" if has_value else problem)


async def _read(past: Past, request: ReadTicks, start: int) -> Listed:
    """First with a guess at each anchor, which is right for most that last."""
    if _needs_guess(request) and request.last - start > _LONG_TICKS:  # one that is young saves the long way
        near = min(request.last, *_starts(request)) - _FIRST_TICKS
        marked = await _ask(past, ReadTicks("None", near, request.bindings), max(near, 0))
        request = replace(request, bindings=marked.bindings)
    if _needs_guess(request):
        listed = await _ask(past, request, start)
        if listed.is_followed and not _vague(listed.bindings):
            return listed
        request = replace(request, bindings=listed.bindings)
    while vague := _vague(request.bindings):
        narrowed = await _narrow(past, request, vague)
        request = replace(request, bindings=[narrowed if it is vague else it for it in request.bindings])
    if max(_starts(request), default=0) > request.last:
        return Listed(bindings=request.bindings)
    start = max(start, max(_starts(request), default=0) - 1)
    return await _ask(past, replace(request, is_exact=True), start)


async def _ask(past: Past, request: ReadTicks, start: int) -> Listed:
    return await past.ask(min([start, *_starts(request)]), request, Listed)


def _starts(request: ReadTicks) -> list[int]:
    return [each.anchor.mark.start for each in request.bindings if each.anchor]


def _needs_guess(request: ReadTicks) -> bool:
    return not all(each.anchor.mark.is_first for each in request.bindings if each.anchor)


def _vague(bindings: list[Binding]) -> Binding | None:
    """One of which it is not known at which tick's end it first was there."""
    for each in bindings:
        if each.anchor and each.anchor.absent and not each.anchor.mark.is_first:
            if start_for(each.anchor.absent) < each.anchor.mark.spot.tick:
                return each
    return None


async def _narrow(past: Past, request: ReadTicks, binding: Binding) -> Binding:
    assert binding.anchor and binding.anchor.absent
    start = start_for(binding.anchor.absent)
    return (await _ask(past, ReadTicks("None", start, [binding]), start)).bindings[0]


def _last_tick(trip: Trip) -> int:
    stop = trip.game.callstack
    if not (last := min(stop.tick, trip.ticks) if stop else trip.ticks):
        raise CommandError("no tick has ended yet")
    return last


async def _request(trip: Trip, text: str) -> ReadTicks:
    game, bindings = trip.game, []
    names = {node.id for node in ast.walk(parse_expression(text)) if isinstance(node, ast.Name)}
    last, file = _last_tick(trip), game.frame.file if game.frame else ""
    if own := await _locals_among(game, names):
        where = await where_asked(trip)
        bindings = (await describe(trip.past, Describe(text, where.spot, where.depth, True))).bindings
    if bindings and names == {each.name for each in bindings if each.constant}:
        advice = f"`history at log {{{text}}}` gives it at each hit of this line"
        raise CommandError(f"{text} belongs to one call, which no tick's end has seen; {advice}")
    global_names = sorted(names - own) if game.frame and not game.frame.library else []
    return ReadTicks(text, last, bindings, file, global_names=global_names)


async def _locals_among(game: Game, names: set[str]) -> set[str]:
    if not game.frame or len(scopes := await game.scopes(game.frame)) < 2:
        return set()
    variables = await game.children(game.stop_number, scopes[0].handle, count=MAX_PAGE_SIZE)
    return names.intersection(each.name for each in variables.children)
