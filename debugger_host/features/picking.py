"""From a point in the game's window to an entity and a line: by `pick`, or by a click with a modifier."""

import asyncio
from dataclasses import replace

from ...protocol.messages.drawing import (
    EntityRef,
    Pick,
    Picked,
    Point,
    Pointed,
    RequestEntity,
    RequestPointer,
    SourceLine,
)
from ..errors import CommandError
from ..model.debugger import Debugger
from ..model.events import Event, Json, Result
from ..model.game import Game, Phase
from ..text import safe_line
from .past.trips import trip_of
from .recordings import Tape

_NO_FRAME = "the game has not finished a frame yet"
_NO_WINDOW = "no window shows this stop; click in the Picture pane, or write `pick X Y`"


class Chosen(Event):
    """For a face that can open the entity and the line. It has a text only if no command has asked for it."""

    def __init__(self, game: Game, picked: Picked, answer: Result | None) -> None:
        self.game, self.picked, self.answer = game, picked, answer

    def as_json(self) -> Json | None:
        return {"event": "picked", "value": self.answer.value, **self.answer.data} if self.answer else None

    def as_text(self) -> str | None:
        return self.answer.value if self.answer else None


class _Clicks:
    awaited: asyncio.Future[Point] | None = None


async def pick(debugger: Debugger, point: Point | None, *, is_by_click: bool = False) -> Result:
    """With no point it takes the entity under the pointer, or else waits for a click."""
    game = debugger.game
    if game.phase is Phase.HELD:
        raise CommandError(_NO_FRAME)
    if not game.callstack:
        raise CommandError(f"the game is {game.phase.value}; pause it first")
    picked = await _pick_at(debugger, game, point) if point else await _pick_by_hand(debugger, game)
    answer = await _describe(game, picked)
    debugger.emit(Chosen(game, picked, answer if is_by_click else None))
    return answer


async def _pick_by_hand(debugger: Debugger, game: Game) -> Picked:
    live, clicks, stop = game.run, debugger.state(_Clicks), game.run.stop_number
    if live.is_past or not stop:
        raise CommandError(_NO_WINDOW)
    clicks.awaited = click = asyncio.get_running_loop().create_future()
    try:
        if not (pointed := await live.ask(RequestPointer(stop), Pointed)).has_window:
            raise CommandError(_NO_WINDOW)
        picked = pointed.point and await _pick_at(debugger, game, pointed.point)
        if picked and (picked.drawn or picked.candidates) and not click.done():
            return picked
        debugger.on_notice("click on an entity in the game's window; Ctrl-C ends this")
        with debugger.searching("`pick`", lambda event: event):
            await debugger.until(lambda: click.done() or live.stop_number != stop)
    finally:
        clicks.awaited = None
    if not click.done():
        raise CommandError("the game has gone on")
    return await _pick_at(debugger, game, click.result())


async def _pick_at(debugger: Debugger, game: Game, point: Point) -> Picked:
    """A game follows its drawing only while `boxes` is on. Otherwise a replay draws that frame again."""
    if (picked := await game.ask(Pick(game.stop_number, point), Picked)).is_known:
        return picked
    if not game.is_past and (why_not := (await Tape.of(game)).why_not):
        raise CommandError(f"this run is not recorded ({why_not}), so `pick` needs `boxes on` and two ticks")
    async with trip_of(debugger, game, "`pick`") as trip:
        if not (spot := (await trip.whereabouts()).spot).tick:
            raise CommandError(_NO_FRAME)
        picked = await trip.past.ask(spot.tick - 1, Pick(0, point, spot), Picked)
    if not picked.is_known:
        raise CommandError("no engine that Hitstop knows has drawn that frame")
    candidates = [it for each in picked.candidates if (it := await _found_again(game, each))]
    return replace(
        picked, found=picked.found and await _found_again(game, picked.found), candidates=candidates
    )


async def _found_again(game: Game, then: EntityRef) -> EntityRef | None:
    """In the game, what a replay has found."""
    now = (await game.ask(RequestEntity(game.stop_number, then.number), Picked)).found
    return now if now and (now.entity.name, now.entity.box) == (then.entity.name, then.entity.box) else None


async def _describe(game: Game, picked: Picked) -> Result:
    def place(line: SourceLine) -> str:
        return f"{game.short_name(line.file)}:{line.line} in {line.function}"

    entity, candidates = picked.found and picked.found.entity, [each.entity for each in picked.candidates]
    rows, plain = [], Json(entity=entity and vars(entity), candidates=[vars(each) for each in candidates])
    listed = [f"  {each.name}, {each.expression}" for each in candidates]
    if entity:
        value = await game.evaluate(entity.expression, is_typed=True)
        rows += [value.value if value else picked.drawn, f"it is `_` and {entity.expression}"]
    elif picked.drawn:
        rows.append(f"{picked.drawn}, which the game has dropped or you have changed since that frame")
    elif candidates:
        rows += ["the entity is not known; it may be:", *listed]
    else:
        rows.append("no entity is known to be drawn there")
    if picked.by:
        rows.append(f"drawn at {place(picked.by)}")
        plain |= vars(picked.by)
    if picked.covered_by:
        lead = "then drawn over at" if picked.drawn else "the last blit or shape there is from"
        rows.append(f"{lead} {place(picked.covered_by)}")
        plain["covered_by"] = vars(picked.covered_by)
    if picked.drawn and candidates:
        rows += ["only its box is known; if that is empty here, you see one of these:", *listed]
    return Result("\n".join(map(safe_line, rows + picked.limits)), plain)


def install(debugger: Debugger) -> None:
    def on_pointed(game: Game, news: Pointed) -> None:
        awaited = debugger.state(_Clicks).awaited
        if not (news.is_click and news.point and game.shown is debugger.current):
            return
        if awaited and not awaited.done():
            awaited.set_result(news.point)
            debugger.wake()
        elif news.has_modifier and not awaited:
            debugger.spawn(pick(debugger, news.point, is_by_click=True))

    debugger.handle(Pointed, on_pointed)
