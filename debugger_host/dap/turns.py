"""Requests that run a game's code take turns, so that `cancel` interrupts the one that it names."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..model.game import Game
from .arguments import Arguments
from .references import FrameRef
from .session import Session, request

_PROGRESS_SECONDS = 0.5
_RETRY_SECONDS = 0.05


class _Turns:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.holder: asyncio.Task[None] | None = None


class _Cancellable(set[asyncio.Task[None]]):
    """Requests that are only waiting, and leave nothing half done."""


@asynccontextmanager
async def cancellable(session: Session) -> AsyncIterator[None]:
    task, waiting = asyncio.current_task(), session.state(_Cancellable)
    assert task
    waiting.add(task)
    try:
        yield
    finally:
        waiting.remove(task)


@asynccontextmanager
async def turn(session: Session, ref: FrameRef) -> AsyncIterator[None]:
    turns, task = ref.game.state(_Turns), asyncio.current_task()
    assert task
    async with cancellable(session):
        await turns.lock.acquire()
    turns.holder, number = task, session.open_requests[task]
    is_shown = False

    def show_progress() -> None:  # whose button is the only way to cancel in VS Code
        nonlocal is_shown
        if is_shown := "supportsProgressReporting" in session.editor_supports:
            details = {"title": "Waiting for the game", "requestId": number, "cancellable": True}
            session.event("progressStart", at_once=True, progressId=str(number), **details)

    timer = asyncio.get_running_loop().call_later(_PROGRESS_SECONDS, show_progress)
    try:
        ref.check()
        yield
    finally:
        timer.cancel()
        turns.holder = None
        turns.lock.release()
        if is_shown:
            session.event("progressEnd", at_once=True, progressId=str(number))


def interrupt(session: Session, game: Game) -> None:
    """Ends whatever request has the turn."""

    async def insist() -> None:  # the game may not have begun the request yet
        while holder and turns.holder is holder and game.is_live:
            game.cancel()
            await asyncio.wait([holder], timeout=_RETRY_SECONDS)

    turns = game.state(_Turns)
    holder = turns.holder
    session.debugger.spawn(insist())


@request("cancel", supportsCancelRequest=True)
async def cancel(session: Session, arguments: Arguments) -> None:
    wanted = arguments.text("progressId", "") or str(arguments.number("requestId"))
    for task in [task for task, number in session.open_requests.items() if str(number) == wanted]:
        if task in session.state(_Cancellable):
            task.cancel()
        for game in session.live_games:
            if game.state(_Turns).holder is task:
                interrupt(session, game)
