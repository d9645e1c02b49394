"""Has a game that is already running join this host."""

import asyncio
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from ..model.debugger import Debugger

if TYPE_CHECKING:
    from ..backends.joining import RunningGame

_JOIN_SECONDS = 5.0


async def invite_game(game: "RunningGame", debugger: Debugger) -> None:
    """Raises CommandError."""
    from ..backends.joining import invite  # here, so that a launch does not wait for it

    folder = TemporaryDirectory(prefix="hitstop-attach-")
    debugger.after_close.append(folder.cleanup)
    await invite(game, folder.name, debugger.server.address, debugger.server.port)
    debugger.spawn(_explain_delay(game, debugger))


async def _explain_delay(game: "RunningGame", debugger: Debugger) -> None:
    await asyncio.sleep(_JOIN_SECONDS)
    if not debugger.games:
        debugger.on_notice(
            f"process {game.pid} has not joined yet. It does when its main thread next runs Python code, "
            "and any other host has left it"
        )
