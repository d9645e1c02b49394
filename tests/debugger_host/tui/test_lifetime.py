"""Waiting for a game, several games, a game's end, and the terminal afterwards."""

import re
import shlex
import shutil
import signal
import subprocess
import sys

import pytest

from support.host import GAMES, markers


@pytest.fixture
def join(tmp_path):
    """Starts a game with the very command that the screen shows."""
    games = []
    shutil.copy(GAMES / "tui" / "arena.py", tmp_path / "main.py")

    def start(terminal):
        if not games:
            shown = terminal.wait_for_match(r"python (-m [^│\n]*?(\\\s+)?\+debuggerhostname \S+ \S+ \d+)")
            start.arguments = shlex.split(re.sub(r"\\\s", "", shown[1]))
        games.append(subprocess.Popen([sys.executable, *start.arguments], cwd=tmp_path))
        return games[-1]

    yield start
    for game in games:
        game.kill()
        game.wait()


def test_the_command_on_the_waiting_screen_joins_a_game(join, open_terminal, size):
    terminal = open_terminal(size=size)
    game = join(terminal)
    terminal.wait_for("RUNNING", "the fight is over", "import time")
    terminal.command("quit")
    assert terminal.wait_for_exit() == 0
    assert game.poll() is None


def test_a_breakpoint_is_set_before_any_game_is_there(join, open_terminal, tmp_path):
    terminal, line = open_terminal(), markers(tmp_path / "main.py")["call"]
    terminal.press("c-o", *"main", "enter")
    terminal.wait_for("import time")
    terminal.press("g", *str(line), "enter", "b")
    terminal.wait_until(lambda: terminal.row("# @call").startswith("○"))
    terminal.press(":")
    join(terminal)
    terminal.wait_for("STOPPED", f"main.py:{line} in fight")


def test_two_games_are_told_apart(join, open_terminal):
    terminal = open_terminal(size=(160, 50))
    join(terminal)
    terminal.wait_for("RUNNING")
    join(terminal)
    terminal.wait_for("(game 1)", "F4 games", "2│the fight is over")
    terminal.press("f6")
    terminal.wait_for("STOPPED", "▶")
    terminal.press("f4", "2", "enter")
    terminal.wait_for("RUNNING", "(game 2)")
    assert "▶" not in terminal.text
    terminal.command("game 1")
    terminal.wait_for("STOPPED", "▶", "<module>")


def test_the_end_stays_readable_and_restart_keeps_the_breakpoints(play, size):
    terminal = play("broken.py", at="raise", size=size)
    terminal.command("continue")
    terminal.wait_for("caused by")
    terminal.command("continue")
    terminal.wait_for("ENDED", "ValueError: no level cave", "restart")
    assert "exited with code 1" in terminal.status
    terminal.command("restart")
    terminal.wait_for("STOPPED", "· breakpoint", "name = 'cave'")


@pytest.mark.parametrize("how", ["quit", "q", "SIGTERM", "SIGHUP"])
def test_the_terminal_is_restored(play, how):
    terminal = play(at="call")
    assert not terminal.process.getecho()
    if how == "quit":
        terminal.command("quit")
    elif how == "q":
        terminal.press("tab", "q", "enter")
    else:
        terminal.process.kill(getattr(signal, how))
    while terminal.read(0.1):
        pass
    assert terminal.process.getecho()
    last = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", terminal.raw))
    assert [last[mode] for mode in (b"1049", b"1000", b"1006", b"2004", b"25", b"7")] == [b"l"] * 4 + [
        b"h"
    ] * 2
    assert terminal.wait_for_exit() == 0
