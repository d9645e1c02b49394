import re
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


def wait_at(terminal, marker):
    """The source pane names the line before it has followed the game there. Then its number is bold."""
    pointer = re.compile(rf"(?<=[ ]){terminal.numbers[marker]} [▶▷]")

    def has_followed():
        found = ((pointer.search(line), y) for y, line in enumerate(terminal.lines))
        return any(terminal.screen.buffer[y][match.start()].bold for match, y in found if match)

    texts = "STOPPED", f"{terminal.specs[marker]} in "
    terminal.wait_until(lambda: all(text in terminal.text for text in texts) and has_followed(), marker)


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
        terminal.wait_at = lambda marker: wait_at(terminal, marker)
        if at:
            terminal.wait_at(at)
        return terminal

    return start


@pytest.fixture(params=[(80, 24), (160, 50)], ids=["80x24", "160x50"])
def size(request):
    return request.param
