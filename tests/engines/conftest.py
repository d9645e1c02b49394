"""The conformance suite: the same small game in each engine, in a real window."""

import shutil

import pytest

from support.engines import FOLDER


@pytest.fixture
def play(screen, start_host, tmp_path, engine):
    """A copy of the game, stopped in a window that has the focus and the pointer."""

    def play(*arguments, env=None):
        shutil.copy(FOLDER / "journal.py", tmp_path)
        script = tmp_path / f"in_{engine.game or engine.name}.py"
        shutil.copy(FOLDER / script.name, script)
        words = "--python", engine.python, *engine.launcher, script.name
        game = start_host("run", *words, env=screen.env | {"WAYS": " ".join(arguments)} | (env or {}))
        game.script = script
        game.go("tick 2")
        game.send("continue &")
        screen.point_at(320, 240)
        game.go("tick 5")
        return game

    return play
