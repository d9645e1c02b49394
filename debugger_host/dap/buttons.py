"""What an editor's buttons and its saves ask for. The answers go to the debug console too."""

import asyncio
from pathlib import Path

from ..commands.table import Invocation, find
from ..features.reload import reload
from ..model.breakpoint_store import file_stamp
from ..model.events import Result
from ..text import safe_lines
from .arguments import Arguments
from .framing import Json
from .references import FrameRef, Frames
from .running import choose
from .session import Session, request
from .turns import turn


class _Presses(asyncio.Lock):
    """A move through the past refuses another, so a second press waits for the first."""

    last_tick: asyncio.Task[object] | None = None  # until the game has come to that press's stop


@request("hitstop/command")
async def command(session: Session, arguments: Arguments) -> Json:
    invocation = Invocation(find(arguments.text("name")), arguments.text("argument", "").strip())
    await session.await_launch()
    async with (presses := session.state(_Presses)):
        is_tick = invocation.command.name == "tick"
        if is_tick and presses.last_tick:  # a running game would count from where it is, and lose a press
            async with turn(session, FrameRef(session.debugger.game_or_ended, 0)):
                await asyncio.wait([presses.last_tick])
        frame = arguments.number("frameId", 0)
        ref = session.state(Frames)[frame] if frame else FrameRef(session.debugger.game_or_ended, 0)
        async with turn(session, ref):
            choose(session, ref)
            result = await session.runner.run(invocation) or Result()
        if is_tick:
            presses.last_tick = session.debugger.spawn(session.debugger.wait())
    if result.value:
        session.output("console", result.value + "\n")
    return {"text": safe_lines(result.value)}


@request("hitstop/cancel")
async def cancel(session: Session, _: Arguments) -> None:
    session.runner.cancel_all()


@request("hitstop/saved")
async def saved(session: Session, arguments: Arguments) -> Json:
    """A file that no live game has loaded is no error."""
    path = Path(arguments.text("path"))
    saves: dict[Path, object] = {each: file_stamp(each) for each in (path, path.resolve())}
    if report := await reload(session.debugger, saves=saves):
        session.output("console", "\n".join(report) + "\n")
    return {"isReloaded": bool(report)}
