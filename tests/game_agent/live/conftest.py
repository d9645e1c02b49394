import pytest

from support.editing import MAIN, Editing


@pytest.fixture
def editing(start_host, tmp_path):
    def start(rules, main=MAIN, options=(), name="rules.py"):
        (tmp_path / "main.py").write_bytes(main.encode())
        (tmp_path / "rules.py").write_bytes(rules.encode())
        game = start_host("run", *options, "main.py")
        game.send("continue &")
        game.wait_for_output("started")
        return Editing(game, name)

    return start
