"""`hitstop attach`: a host for a game that is already running."""

import argparse
import asyncio
from functools import partial

from .backends.joining import find_running_game
from .features.invitations import invite_game
from .hosting import host


def run_attach(options: argparse.Namespace) -> int:
    game = asyncio.run(find_running_game(options.pid))
    options.port = options.port or 0  # the game is told which
    return asyncio.run(host(options, None, once_listening=partial(invite_game, game)))
