import subprocess
import sys
import textwrap

import pytest

from support.host import GAMES, PATIENCE

IMPORTS = "from hitstop.game_agent import check, configure, hud, log, tick\n"


@pytest.fixture
def play(tmp_path):
    """Runs a game with no host, in tmp_path: one of tests/games/logs by name, or the source given."""

    def play(game, *arguments, options=(), imports=IMPORTS):
        script = GAMES / "logs" / game if game.endswith(".py") else tmp_path / "game.py"
        if not game.endswith(".py"):
            script.write_text(imports + textwrap.dedent(game).lstrip("\n"), "utf-8")
        command = [sys.executable, *options, script, *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)

    return play


@pytest.fixture
def saved(tmp_path):
    """The texts of the log files."""
    return lambda folder="Saved": [
        path.read_text("utf-8") for path in sorted((tmp_path / folder).glob("*.log"))
    ]
