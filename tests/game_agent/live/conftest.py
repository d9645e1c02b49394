import pytest

from support.edited_module import EditedModule
from support.editing import MAIN, Editing
from support.forked_host import CAN_FORK
from support.host import Host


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


@pytest.fixture(scope="module")
def shared_games():
    games = []
    yield games
    for game in games:
        game.close()


@pytest.fixture
def modules(shared_games, tmp_path):
    """modules(text) imports it into a game. A file's tests share the game, since starting one is slow."""
    if not shared_games:
        (tmp_path / "main.py").write_text("import importlib, sys\nbreakpoint()\n")
        shared_games.append(Host(["run", "--json", "--port", "0", "main.py"], tmp_path, is_forked=CAN_FORK))
        shared_games[0].go()
    made = []

    def load(text):
        made.append(EditedModule(shared_games[0], text))
        return made[-1]

    yield load
    for module in made:
        module.drop()
