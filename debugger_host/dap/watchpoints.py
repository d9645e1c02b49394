"""Watchpoints as data breakpoints."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from ..errors import CommandError
from ..features.watch import Watchpoint, add_watch, remove_watch, watchpoints
from ..game import Game
from ..text import safe_line
from .arguments import Arguments
from .breakpoints import new_id
from .framing import Json
from .references import Containers, Numbering, Place
from .session import Session, request
from .stack import place_of
from .turns import turn
from .variables import child_named


class _Targets(Numbering[tuple[Place | None, str]]):
    """An expression, and the frame to read it in. One with no frame holds at any time."""

    missing = "there is no dataId {}"


@dataclass(frozen=True)
class _Wish:
    target: str
    condition: str
    problem: str


@dataclass
class _DataBreakpoint:
    number: int
    problem: str = ""
    placed: tuple[Game, Watchpoint] | None = None

    def describe(self) -> Json:
        if not self.placed:
            return {
                "id": self.number,
                "verified": False,
                "reason": "failed",
                "message": safe_line(self.problem),
            }
        slow = self.placed[1].slow
        note = {"message": safe_line(f"this slows the game, since {slow}")} if slow else {}
        return {"id": self.number, "verified": True, **note}


@dataclass
class _State:
    points: dict[_Wish, _DataBreakpoint] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def among(session: Session, game: Game, watch: str) -> list[int]:
    points = session.state(_State).points.values()
    return [p.number for p in points if p.placed and (p.placed[0], str(p.placed[1].number)) == (game, watch)]


def report_ends(session: Session) -> None:
    for point in session.state(_State).points.values():
        if point.placed:
            game, watch = point.placed
            if not game.is_live or watch not in watchpoints(game):
                point.placed, point.problem = None, "this watch has ended; set it again"
                session.event("breakpoint", reason="changed", breakpoint=point.describe())


@request("dataBreakpointInfo", supportsDataBreakpoints=True)
async def data_breakpoint_info(session: Session, arguments: Arguments) -> Json:
    name = expression = arguments.text("name")
    place = place_of(session, arguments) if arguments.number("frameId", 0) else None
    if reference := arguments.number("variablesReference", 0):
        container = session.state(Containers)[reference]
        place, expression = container.place, (await child_named(session, container, name)).expression
    if not expression:
        return {"dataId": None, "description": f"no expression leads to {name}, so it cannot be watched"}
    number = session.state(_Targets).number((place, expression))
    return {"dataId": str(number), "description": safe_line(expression), "accessTypes": ["write"]}


@request("setDataBreakpoints")
async def set_data_breakpoints(session: Session, arguments: Arguments) -> Json:
    wishes, state = list(map(_read_wish, arguments.parts("breakpoints"))), session.state(_State)
    async with state.lock:
        # A watch follows the object that it was set on, so one that the editor sends again must stay.
        for wish in [wish for wish, point in state.points.items() if wish not in wishes or not point.placed]:
            if placed := state.points.pop(wish).placed:
                with suppress(CommandError):  # the game has ended meanwhile
                    await remove_watch(placed[0], placed[1].number)
        for wish in wishes:
            if wish not in state.points:
                state.points[wish] = await _place(session, wish)
        return {"breakpoints": [state.points[wish].describe() for wish in wishes]}


def _read_wish(given: Arguments) -> _Wish:
    problem = "only changes can be watched" if given.text("accessType", "write") != "write" else ""
    if given.text("hitCondition", ""):
        problem = "a data breakpoint takes a condition, but no hit count"
    return _Wish(given.text("dataId"), given.text("condition", "").strip(), problem)


async def _place(session: Session, wish: _Wish) -> _DataBreakpoint:
    if wish.problem:
        return _DataBreakpoint(new_id(session), wish.problem)
    targets = session.state(_Targets)
    try:
        if not (wish.target.isdecimal() and len(wish.target) < 10):
            raise CommandError(targets.missing.format(wish.target))
        place, expression = targets[int(wish.target)]
        place = place or Place(session.game, 0)
        async with turn(session, place):
            watch = await add_watch(place.game, expression, wish.condition, frame=place.handle)
    except CommandError as error:
        return _DataBreakpoint(new_id(session), str(error))
    if watch.slow:
        session.output("console", f"watching {expression} slows the game, since {watch.slow}\n")
    return _DataBreakpoint(new_id(session), placed=(place.game, watch))
