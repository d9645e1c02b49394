"""The programs that a game starts, ends, or turns into."""

import json
import os
import subprocess
import sys

import pytest

from hitstop.game_agent.features.children.commands import is_isolated, leads_to_python, words_of
from hitstop.game_agent.runtime.link import GameLink
from support.host import GAMES, free_port
from support.systems import bare_environment

PROGRAMS = GAMES / "faults/programs.py"


def output_of(*arguments, folder):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=folder, capture_output=True, text=True, check=True
    )
    return done.stdout


@pytest.fixture(autouse=True)
def steady_environment(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")  # readline sets these behind the back of `os.environ`
    monkeypatch.setenv("LINES", "24")


def end_of_parent(host):
    host.send("continue &")
    return host.seen("exited", lambda end: end["game"] == 1)


@pytest.mark.posix("a script with a #! line")
def test_python_children_join_and_see_what_they_would_in_a_plain_run(run, tmp_path):
    (tmp_path / "exec_me").write_text(f"#!{sys.executable}\n{PROGRAMS.read_text()}")
    (tmp_path / "exec_me").chmod(0o755)
    (tmp_path / "sitecustomize.py").write_text("MARK = 'their own'")
    (tmp_path / "queue.py").write_text("raise SystemExit('the agent ran a file of the child')")
    host = run("faults/programs.py", "run")
    host.do("break child")
    host.send("continue &")
    for number in (2, 3, 4):
        assert host.seen("stopped", lambda stop, number=number: stop["game"] == number)["function"] == "child"
        host.send("continue &")
    assert host.seen("exited", lambda end: end["game"] == 1)["code"] == 0
    assert "the parent's clocks and timeouts run on" in str(host.all("notice"))
    names = [joined["name"] for joined in host.all("joined")[1:]]
    assert names == ["programs.py (child)", "programs (child)", "exec_me (child)"]
    assert host.output() == output_of(PROGRAMS, "run", folder=tmp_path)
    assert "SET_NATIVELY" in host.output() and "their own" in host.output()


def test_a_child_that_cannot_join_runs_as_ever_and_the_host_says_why(run, tmp_path):
    arguments = "others", bare_environment(tmp_path / "bare")
    host = run("faults/programs.py", *arguments)
    end_of_parent(host)
    assert (host.output(), len(host.all("joined"))) == (output_of(PROGRAMS, *arguments, folder=tmp_path), 1)
    isolated, bare = (notice["message"] for notice in host.all("notice"))
    assert "-I, -E or -S" in isolated and "joins only if Hitstop is installed" in bare


@pytest.mark.posix("env, and other users")
def test_a_childs_exit_code_is_known_and_a_python_that_cannot_be_invited_is_named(run):
    host = run("faults/endings.py")
    host.do("uncatch uncaught")
    end_of_parent(host)
    assert host.output().endswith("None\n[0, 3, 4, 1, 0, 0, 2]\n")
    codes = {end["game"]: end["code"] for end in host.all("exited")}
    assert [codes[number] for number in range(2, 10)] == [0, 3, 4, 1, 0, 0, None, 7]  # None had no file
    behind_another, other_user = (notice["message"] for notice in host.all("notice"))
    assert "a Python that env starts does not join" in behind_another and "another user" in other_user


@pytest.mark.posix("a script with a #! line")
def test_a_python_behind_a_script_is_named(start_host, tmp_path):
    (tmp_path / "serve").write_text(f"#!/bin/sh\n{sys.executable} -c 'import sys; sys.stdin.read()'\ntrue\n")
    (tmp_path / "serve").chmod(0o755)
    (tmp_path / "game.py").write_text("import subprocess\nsubprocess.run('true')\nsubprocess.run('./serve')")
    host = start_host()
    game = host.start_game("game.py")
    host.send("continue &")
    assert host.seen("notice")["message"].startswith("a Python that serve starts does not join")
    assert game.communicate() == ("", "")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sh -c python", True),
        ("/bin/uv run game.py", True),
        ("uv sync", False),
        ("nice python3 a.py", True),
        ("which python", False),
    ],
)
def test_which_other_programs_start_python(command, expected):
    assert leads_to_python(command.split()) == expected


def test_with_no_host_a_child_says_nothing_and_runs_as_ever(start_host, tmp_path):
    host = start_host()
    host.start_game(
        PROGRAMS, "once", env={"HITSTOP_KEY": "wrong" * 8}
    )  # refused at once, so it need not wait
    output, errors = host.games[0].communicate()
    assert errors.count("hitstop:") == 1
    assert output.endswith("null]\n \n") and "HITSTOP_INVITATION" not in output


def test_a_child_can_tell_at_once_that_its_host_has_gone(start_host):
    host = start_host()
    link = GameLink("localhost", host.port, "")
    assert not link.finds_port_closed()
    assert host.do("games") == "no game has joined yet"
    assert GameLink("localhost", free_port(), "").finds_port_closed()


@pytest.mark.posix("exec")
@pytest.mark.parametrize("is_launched", [True, False])
def test_a_game_that_calls_exec_joins_again(run, start_host, is_launched):
    arguments = "exec", sys.executable, PROGRAMS, "child"
    host = run("faults/programs.py", *arguments) if is_launched else start_host()
    host.script = PROGRAMS
    host.set("child")
    if not is_launched:
        host.start_game(PROGRAMS, *arguments)
    assert (host.go(), host.stop["game"]) == ("child", 2)
    assert [game["state"] for game in host.result("games")["games"]] == ["ended", "stopped"]
    assert host.go() == "exit"
    assert [end["code"] for end in host.all("exited")] == [0]
    before, seen = host.output().splitlines()
    assert (before, json.loads(seen)[0].get("PYTHONPATH")) == ("before", os.environ.get("PYTHONPATH"))


@pytest.mark.posix("exec")
def test_a_game_that_turns_into_another_program_says_so(run):
    host = run("faults/programs.py", "exec", "sh", "-c", "exit 3")
    assert (host.go(), host.all("exited")[0]["code"]) == ("exit", 3)
    assert host.all("notice")[0]["message"].endswith("sh, which runs without the debugger")


@pytest.mark.posix("fork")
@pytest.mark.first
@pytest.mark.parametrize(
    ("command", "cause"), [("continue", "programs.py, with SIGTERM"), ("restart", "the host")]
)
def test_workers_that_are_ended_on_purpose_have_not_crashed(run, command, cause):
    host = run("faults/programs.py", "pool", at="pool")
    host.seen("joined", lambda joined: joined["game"] == 3)
    host.seen("notice", lambda notice: "has a child process, whose clocks and timeouts" in notice["message"])
    host.send(command)
    ends = [host.seen("exited", lambda end, number=number: end["game"] == number) for number in (2, 3)]
    # A worker may also leave by itself, just before the signal.
    assert {end.get("message", end["code"]) for end in ends} <= {f"was ended by {cause}", 0}


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("-uI x", True),
        ("-W ignore -S x", True),
        ("-Wignore::E x -I", False),
        ("-uc -I", False),
        ("-mS", False),
    ],
)
def test_which_options_keep_the_agent_out(arguments, expected):
    assert is_isolated(arguments.split()) == expected


@pytest.mark.posix("its shell")
def test_only_a_shell_command_of_one_program_gets_the_invitation():
    assert words_of("python 'a b.py' >out 2>&1", by_shell=True)[:2] == ["python", "a b.py"]
    assert (
        words_of("python a.py && make", by_shell=True) == words_of("python a.py | tee", by_shell=True) == []
    )
