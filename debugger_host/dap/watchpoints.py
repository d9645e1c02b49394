"""Watchpoints as data breakpoints."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field

from ..errors import CommandError
from ..features.watch import Watchpoint, add_watch, remove_watch, watchpoints
from ..model.game import Game
from ..text import safe_line
from .arguments import Arguments
from .breakpoints import new_id
from .framing import Json
from .references import Containers, FrameRef, Numbering
from .session import Session, request
from .stack import frame_ref_of
from .turns import turn
from .variables import child_named


class _Targets(Numbering[tuple[FrameRef | None, str]]):
    """An expression, and the frame to read it in. One with no frame holds at any time."""

    missing = "there is no dataId {}"


@dataclass(frozen=True)
class _RequestedWatch:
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
    points: dict[_RequestedWatch, _DataBreakpoint] = field(default_factory=dict)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


def hit_at_stop(session: Session, game: Game, watch: str) -> list[int]:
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
    ref = frame_ref_of(session, arguments) if arguments.number("frameId", 0) else None
    if reference := arguments.number("variablesReference", 0):
        container = session.state(Containers)[reference]
        ref, expression = container.ref, (await child_named(session, container, name)).expression
    if not expression:
        return {"dataId": None, "description": f"no expression leads to {name}, so it cannot be watched"}
    number = session.state(_Targets).number((ref, expression))
    return {"dataId": str(number), "description": safe_line(expression), "accessTypes": ["write"]}


@request("setDataBreakpoints")
async def set_data_breakpoints(session: Session, arguments: Arguments) -> Json:
    requested, state = list(map(_read_request, arguments.parts("breakpoints"))), session.state(_State)
    async with state.lock:
        # A watch follows the object that it was set on, so one that the editor sends again must stay.
        for wanted in [
            wanted for wanted, point in state.points.items() if wanted not in requested or not point.placed
        ]:
            if placed := state.points.pop(wanted).placed:
                with suppress(CommandError):  # the game has ended meanwhile
                    await remove_watch(placed[0], placed[1].number)
        for wanted in requested:
            if wanted not in state.points:
                state.points[wanted] = await _set_watch(session, wanted)
        return {"breakpoints": [state.points[wanted].describe() for wanted in requested]}


def _read_request(given: Arguments) -> _RequestedWatch:
    problem = "only changes can be watched" if given.text("accessType", "write") != "write" else ""
    if given.text("hitCondition", ""):
        problem = "a data breakpoint takes a condition, but no hit count"
    return _RequestedWatch(given.text("dataId"), given.text("condition", "").strip(), problem)


async def _set_watch(session: Session, wanted: _RequestedWatch) -> _DataBreakpoint:
    if wanted.problem:
        return _DataBreakpoint(new_id(session), wanted.problem)
    targets = session.state(_Targets)
    try:
        if not (wanted.target.isdecimal() and len(wanted.target) < 10):
            raise CommandError(targets.missing.format(wanted.target))
        ref, expression = targets[int(wanted.target)]
        ref = ref or FrameRef(session.game, 0)
        async with turn(session, ref):
            watch = await add_watch(ref.game, expression, wanted.condition, frame=ref.handle)
    except CommandError as error:
        return _DataBreakpoint(new_id(session), str(error))
    if watch.slow:
        session.output("console", f"watching {expression} slows the game, since {watch.slow}\n")
    return _DataBreakpoint(new_id(session), placed=(ref.game, watch))
