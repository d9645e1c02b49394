"""Has a replay follow a long run in the background, so that the first `goto` finds checkpoints."""

import asyncio
import os
import sys
from contextlib import suppress

from ...errors import CommandError
from ...model.debugger import Debugger
from ...model.game import Game, Phase
from ..recordings import Tape
from ..ticks import TickHistory
from .replays import Past

_SECONDS_OF_PLAY = 10  # a shorter run is replayed at once anyway
_TICKS_IN_A_FILE = 400  # about as long
_SWITCHES = ("HITSTOP_FOLLOW", "HITSTOP_FORKS")


def is_wanted(game: Game) -> bool:
    process = game.backend.process
    variables = {**os.environ, **(process.plan.env if process else {})}
    return sys.platform == "linux" and game.is_local and "off" not in map(variables.get, _SWITCHES)


async def follow_live_game(debugger: Debugger, game: Game) -> None:
    seconds = 0
    while seconds < _SECONDS_OF_PLAY or not game.state(TickHistory).present:
        await asyncio.sleep(1)
        if not game.is_live or debugger.has_quit.is_set():
            return
        seconds += game.phase is Phase.RUNNING
    with suppress(CommandError):  # the user hears of it when a command needs the past
        if not game.state(Tape).why_not:
            await Past.of(debugger, game).follow()


async def follow_file(past: Past) -> None:
    with suppress(CommandError):
        if is_wanted(past.game) and await past.ticks() >= _TICKS_IN_A_FILE:
            await past.follow()
