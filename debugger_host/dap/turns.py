"""Requests that run a game's code take turns. The editor sees a long one's progress, and can cancel it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from .arguments import Arguments
from .references import FrameRef
from .session import Session, request

_PROGRESS_SECONDS = 0.5


@asynccontextmanager
async def turn(session: Session, ref: FrameRef) -> AsyncIterator[None]:
    task = asyncio.current_task()
    assert task
    number = session.open_requests[task]

    def show_progress() -> None:  # its button is the only way to cancel in VS Code
        if "supportsProgressReporting" in session.editor_supports:
            session.shown_progress.add(str(number))
            details = {"title": "Waiting for the game", "requestId": number, "cancellable": True}
            session.event("progressStart", at_once=True, progressId=str(number), **details)

    async with session.runner.turn(ref.game):
        timer = asyncio.get_running_loop().call_later(_PROGRESS_SECONDS, show_progress)
        try:
            ref.check()
            yield
        finally:
            timer.cancel()
            if str(number) in session.shown_progress:
                session.shown_progress.remove(str(number))
                session.event("progressEnd", at_once=True, progressId=str(number))


@request("cancel", supportsCancelRequest=True)
async def cancel(session: Session, arguments: Arguments) -> None:
    wanted = arguments.text("progressId", "") or str(arguments.number("requestId"))
    for task, number in session.open_requests.items():
        if str(number) == wanted and session.model:
            session.runner.cancel(task)
