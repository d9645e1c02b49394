"""Threads, their frames, and the exception of a stop."""

import asyncio
from contextlib import suppress

from ...protocol.messages.control import Frame, RequestThreads, SendThreads
from ..errors import CommandError
from ..model.game import Game, Phase
from ..text import safe_line, safe_lines
from .arguments import Arguments
from .framing import Json
from .references import FrameRef, Frames, Numbering
from .session import Session, request
from .sources import describe_source, prefer_recorded_text

MAIN_THREAD = 1
_UNSTOPPED = (Phase.HELD, Phase.RUNNING)
_PATIENCE_SECONDS = 1.0  # an editor lists the threads before it pauses, so a busy game must not hold it up


class Threads(Numbering[tuple[Game, int]]):
    missing = "there is no thread {}"

    def __init__(self) -> None:
        super().__init__()
        self.names: dict[int, str] = {}


def report_threads(session: Session, game: Game, names: dict[int, str]) -> None:
    threads, game = session.state(Threads), game.run  # its past has the same threads
    for number in threads.forget(lambda each: each[0] is game and each[1] not in names):
        del threads.names[number]
        session.event("thread", reason="exited", threadId=number)
    for own_number, name in names.items():
        if (number := threads.number((game, own_number))) not in threads.names:
            session.event("thread", reason="started", threadId=number)
        threads.names[number] = name


def shown_frames(session: Session, thread_id: int) -> list[FrameRef]:
    """The frames of a thread that the editor sees, innermost first."""
    game, number = session.state(Threads)[thread_id]
    game = game.shown
    if not (stop := game.callstack):
        raise CommandError(f"the game is {game.phase.value}; pause it first")
    index, thread = next((index, each) for index, each in enumerate(stop.threads) if each.number == number)
    shown = list(range(len(thread.frames)))
    if not session.debugger.steps_into_libraries:
        stopped_in = stop.frame if index == 0 else None
        shown = [each for each in shown if each == stopped_in or not thread.frames[each].library] or shown
    return [FrameRef(game, stop.stop, index, each) for each in shown]


def frame_ref_of(session: Session, arguments: Arguments) -> FrameRef:
    """The frame that a request names, or else the current game's `__main__`."""
    if number := arguments.number("frameId", 0):
        return session.state(Frames)[number]
    return FrameRef(session.game, session.game.stop_number)


async def _ask_for_threads(session: Session, game: Game) -> None:
    try:
        with suppress(CommandError):  # it has ended
            async with asyncio.timeout(_PATIENCE_SECONDS):
                answer = await game.ask(RequestThreads(), SendThreads)
            if game.phase in _UNSTOPPED and answer.threads:
                report_threads(session, game, {thread.number: thread.name for thread in answer.threads})
    except TimeoutError:
        session.output("console", f"{game.info.name} is busy, so its threads are those that it last listed\n")


@request("threads")
async def threads(session: Session, _: Arguments) -> Json:
    await session.await_launch()
    running = [game for game in session.debugger.live_games if game.phase in _UNSTOPPED]
    await asyncio.gather(*(_ask_for_threads(session, game) for game in running))
    known = session.state(Threads)
    has_several_games = len({game for game, _ in known.numbers}) > 1

    def name(game: Game, number: int) -> str:
        whose = f" in {game.info.name} (pid {game.info.pid})" if has_several_games else ""
        return safe_line(known.names[number] + whose + " (past)" * game.shown.is_past)

    return {
        "threads": [{"id": number, "name": name(game, number)} for (game, _), number in known.numbers.items()]
    }


@request("stackTrace", supportsDelayedStackTraceLoading=True)
async def stack_trace(session: Session, arguments: Arguments) -> Json:
    refs = shown_frames(session, arguments.number("threadId"))
    page = refs[arguments.number("startFrame", 0) :][: arguments.number("levels", 0) or None]
    for ref in page:
        if ref.game.is_past and ref.frame and not ref.frame.library:
            await prefer_recorded_text(session, ref.game, ref.frame)
    frames = [_describe(session, ref, frame) for ref in page if (frame := ref.frame)]
    return {"stackFrames": frames, "totalFrames": len(refs)}


def _describe(session: Session, ref: FrameRef, frame: Frame) -> Json:
    return {
        "id": session.state(Frames).number(ref),
        "name": safe_line(frame.function),
        "source": describe_source(session, ref.game, frame.file, frame.script),
        "line": session.editor_line(frame.line),
        "column": session.first_column,
        "presentationHint": "subtle" if frame.library else "normal",
    }


@request("exceptionInfo", supportsExceptionInfoRequest=True)
async def exception_info(session: Session, arguments: Arguments) -> Json:
    game, number = session.state(Threads)[arguments.number("threadId")]
    if not (game.error and game.callstack and game.callstack.threads[0].number == number):
        raise CommandError("that thread is not stopped on an exception")
    name, message = safe_line(game.error.type), safe_lines(game.error.message)
    return {
        "exceptionId": name,
        "description": message,
        "breakMode": "unhandled" if game.error.uncaught else "always",
        "details": {"typeName": name, "message": message, "stackTrace": safe_lines(game.error.traceback)},
    }
