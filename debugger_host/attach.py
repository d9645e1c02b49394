"""`hitstop attach`: a host for a game that is already running."""

import argparse
import asyncio
from functools import partial
from tempfile import TemporaryDirectory

from .backends.joining import RunningGame, find_running_game, invite
from .hosting import host
from .model.debugger import Debugger

_JOIN_SECONDS = 5.0


def run_attach(options: argparse.Namespace) -> int:
    game = asyncio.run(find_running_game(options.pid))
    options.port = options.port or 0  # the game is told which
    with TemporaryDirectory(prefix="hitstop-attach-") as folder:
        return asyncio.run(host(options, None, once_listening=partial(_invite, game, folder)))


async def _invite(game: RunningGame, folder: str, debugger: Debugger) -> None:
    await invite(game, folder, debugger.server.address, debugger.server.port)
    debugger.spawn(_explain_delay(game, debugger))


async def _explain_delay(game: RunningGame, debugger: Debugger) -> None:
    await asyncio.sleep(_JOIN_SECONDS)
    if not debugger.games:
        debugger.on_notice(
            f"process {game.pid} has not joined yet. It does when its main thread next runs Python code, "
            "and any other host has left it"
        )
