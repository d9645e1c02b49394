import shutil

import pytest

from support.host import GAMES, markers
from support.terminal import Terminal


@pytest.fixture
def open_terminal(tmp_path):
    terminals = []

    def start(*arguments, **options):
        terminals.append(Terminal(arguments, tmp_path, **options))
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.close()


@pytest.fixture
def play(open_terminal, tmp_path):
    """play("arena.py", at="call") runs a copy of a game in the UI. `{marker}` in `more` is FILE:LINE."""

    def start(name="arena.py", at=None, more="", **options):
        shutil.copy(GAMES / "tui" / name, tmp_path)
        lines = markers(tmp_path / name)
        specs = {marker: f"{name}:{line}" for marker, line in lines.items()}
        (tmp_path / "breakpoints.txt").write_text(f"{specs[at] if at else ''}\n{more.format(**specs)}\n")
        terminal = open_terminal("run", name, **options)
        terminal.specs, terminal.numbers = specs, lines
        terminal.wait_at = lambda marker: terminal.wait_for("STOPPED", f"{specs[marker]} in ")
        if at:
            terminal.wait_at(at)
        return terminal

    return start


@pytest.fixture(params=[(80, 24), (160, 50)], ids=["80x24", "160x50"])
def size(request):
    return request.param
