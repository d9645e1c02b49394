"""Steps, pause and goto, which are the command table's."""

import os
from functools import partial

from ...protocol.messages.control import StopReason
from ..commands import parse
from ..errors import CommandError
from ..model.game import Phase
from .arguments import Arguments
from .ending import Ending
from .framing import Json
from .references import FrameRef
from .reporting import NextStop
from .session import Session, request
from .sources import editor_path, file_of
from .stack import Threads, shown_frames
from .turns import turn


def choose(session: Session, ref: FrameRef) -> None:
    """Commands act on the chosen frame."""
    if session.debugger.current is not ref.game:
        session.debugger.choose(ref.game)
    if ref.frame and ref.frame_index is not None:
        ref.game.select(ref.thread_index, ref.frame_index)


async def _give(command: str, session: Session, arguments: Arguments) -> None:
    refs = shown_frames(session, arguments.number("threadId"))
    if not refs:
        raise CommandError("that thread is not running any Python")
    async with turn(session, refs[0]):
        choose(session, refs[0])
        await session.runner.run(parse(command))


for _name, _command in {"next": "next", "stepIn": "step", "stepOut": "finish"}.items():
    request(_name, leads_events=True)(partial(_give, _command))
for _name, _command in {"stepBack": "reverse-next", "reverseContinue": "reverse-continue"}.items():
    request(_name, leads_events=True, supportsStepBack=True)(partial(_give, _command))


def _game_ref_of_thread(session: Session, arguments: Arguments) -> FrameRef:
    """All threads of a game stop and go together, so with one game any number will do."""
    number, games = arguments.number("threadId", 0), session.debugger.live_games
    game = session.state(Threads)[number][0].shown if len(games) > 1 else session.game
    return FrameRef(game, game.stop_number)


@request("continue", leads_events=True)
async def continue_(session: Session, arguments: Arguments) -> Json:
    ref = _game_ref_of_thread(session, arguments)
    async with turn(session, ref):
        choose(session, ref)
        is_at_end = ref.game.callstack and ref.game.callstack.reason is StopReason.END
        is_over = is_at_end and session.state(Ending).is_put_off
        await session.runner.run(parse("quit" if is_over else "continue"))
    return {"allThreadsContinued": len(session.debugger.live_games) <= 1}


@request("pause", leads_events=True)
async def pause(session: Session, arguments: Arguments) -> None:
    await session.await_launch()
    game = _game_ref_of_thread(session, arguments).game
    if session.debugger.search:
        session.runner.cancel_all()
    elif game.phase is Phase.STOPPED:
        session.runner.cancel_turn(game)  # an endless evaluation is all that can be running
    else:
        game.pause()


@request("gotoTargets", supportsGotoTargetsRequest=True)
async def goto_targets(session: Session, arguments: Arguments) -> Json:
    file, line = file_of(session, arguments.part("source")), arguments.number("line")
    for game in session.debugger.live_games:
        if not (game.callstack and (frames := game.callstack.threads[0].frames)):
            continue
        running = frames[0].file
        if _is_same_file(file, running) or _is_same_file(file, editor_path(session, game, running)):
            target = {"id": session.game_line(line), "label": f"line {session.game_line(line)}"}
            return {"targets": [target | {"line": line}]}
    return {"targets": []}


def _is_same_file(one: str, other: str) -> bool:
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))


@request("goto", leads_events=True)
async def goto(session: Session, arguments: Arguments) -> None:
    next_stop = session.state(Threads)[arguments.number("threadId")][0].state(NextStop)
    next_stop.reason = "goto"
    try:
        await _give(f"jump {arguments.number('targetId')}", session, arguments)
    except CommandError:
        next_stop.reason = ""
        raise
