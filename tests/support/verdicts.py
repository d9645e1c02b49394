"""`hitstop replay --verify` and `hitstop test`, for a game of an engine apart."""

import subprocess

from .engines import python_apart
from .host import HITSTOP, PATIENCE


def verdict(game, *words):
    """On its run.hitstop: the exit code, and all that was written."""
    command = [*HITSTOP, *words, "--json", "--python", python_apart(), "run.hitstop"]
    ended = subprocess.run(
        command, cwd=game.folder, env=game.env, capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    return ended.returncode, ended.stdout + ended.stderr
