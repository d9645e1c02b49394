"""A game that the host has started reads its console."""

import shlex
import subprocess
import sys

import pytest

from support.host import HITSTOP, PATIENCE
from support.replay import write_game
from support.terminal import Terminal

ASKING = """\
    name = input("name? ")
    print("hello", name)
    print("bye", input())
"""


@pytest.mark.parametrize(
    "reading",
    [
        *("input() + '\\n'", "sys.stdin.read()", "next(sys.stdin)", "os.read(0, 99).decode()"),
        "open(0, encoding='utf-8').read()",
    ],
)
def test_a_game_that_waits_for_a_line_says_so_and_the_past_has_it(start_host, tmp_path, reading):
    game = start_host("run", write_game(tmp_path, f"import os, sys\nline = {reading}\na = 1\nb = 2\n"))
    game.do("break game.py:4")
    game.send("continue")
    assert "`input TEXT` gives it a line" in game.wait_for("notice")["message"]
    game.send("input + 1 é\neof")
    assert (game.landing(), game.value("line")) == ("game.py:4", r"'+ 1 é\n'")
    assert "has been closed" in game.error("input more")
    assert (game.go("reverse-next"), game.value("line")) == ("game.py:3", r"'+ 1 é\n'")
    assert "only a live game takes input" in game.error("input more")


def test_the_end_of_a_script_ends_the_games_input(tmp_path):
    ended = subprocess.run(
        [*HITSTOP, "run", "--port", "0", write_game(tmp_path, ASKING)],
        cwd=tmp_path,
        input="continue\ninput Ada\n",
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert "hello Ada" in ended.stdout and "EOFError" in ended.stdout + ended.stderr, ended


@pytest.mark.posix("a pty")
def test_input_from_the_terminal_ui(tmp_path):
    with Terminal(["run", write_game(tmp_path, ASKING)], tmp_path, size=(160, 50)) as terminal:
        terminal.wait_for("`input TEXT` gives it a line")
        terminal.command("input Ada")
        terminal.wait_for("hello Ada")


def test_a_game_from_another_terminal_reads_that_one(start_host, tmp_path):
    host = start_host()
    host.start_game(write_game(tmp_path, ASKING))
    host.wait_for("joined")
    assert "type there" in host.error("input Ada")


@pytest.mark.posix("curses")
def test_a_curses_game_is_given_the_commands_that_run_it(start_host, tmp_path):
    script = write_game(tmp_path, "import curses\ncurses.initscr()\n", "a game.py")
    game = start_host("run", script, "--level", env={"TERM": "xterm"})
    game.send("continue")
    advice = game.seen("notice", lambda notice: "needs a terminal" in notice["message"])["message"]
    python, agent, *rest = shlex.split(advice.partition("in another terminal: ")[2])
    assert "run `hitstop` here" in advice and python == sys.executable and agent.endswith("__main__.py")
    assert rest == [str(script), "--level", "+debuggerhostname", "localhost", "+debuggerport", "8000"]
