"""What `hitstop replay --verify` and `hitstop test` say of a running game of the engines apart."""

import subprocess

from .engines import python_apart
from .host import HITSTOP, PATIENCE


def replayed(game, *words, status=0):
    game.do("record save run.hitstop")
    command = [*HITSTOP, *words, "--python", python_apart(), "run.hitstop"]
    ended = subprocess.run(
        command, cwd=game.folder, env=game.env, capture_output=True, text=True, timeout=PATIENCE, check=False
    )
    assert ended.returncode == status, ended
    return ended.stdout
