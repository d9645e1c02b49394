"""The `hitstop` command, as a script uses it."""

import subprocess

import pytest

from support.host import GAMES, HITSTOP, markers

CALLS = GAMES / "core/calls.py"


def hitstop(folder, *arguments, commands=""):
    return subprocess.run([*HITSTOP, *arguments], input=commands, cwd=folder, capture_output=True, text=True)


def test_plain_text_with_gdbs_short_forms(tmp_path):
    line = markers(CALLS)["call"]
    done = hitstop(
        tmp_path, "run", "--port", "0", CALLS, commands=f"b calls.py:{line}\nc\np score\ns\nbt\nq\nc\n"
    )
    assert done.stdout.splitlines()[3:6] == [
        f"stopped at calls.py:{line} in play (breakpoint)",
        f"{line:>6}  score = double(score)  # @call",
        "1",
    ]
    assert f"  #1 play at calls.py:{line}\n" in done.stdout
    assert (done.returncode, "done" in done.stdout, done.stderr) == (0, False, "")


def test_text_from_a_game_stays_text(tmp_path):
    (tmp_path / "e\x1b[2J.py").write_text(
        "class Sly:\n    def __repr__(self): return '\\x1b]0;title\\x07'\n"
        "print('\\x1b[31m\\r\\x9b')\nbreakpoint()\n"
    )
    done = hitstop(
        tmp_path, "run", "--port", "0", "e\x1b[2J.py", commands="c\np Sly()\nwhere\nthreads\ngames\n"
    )
    assert not set(done.stdout) & set("\x1b\x07\r\x9b")
    assert all(text in done.stdout for text in (r"\x1b]0;title\x07", r"\x1b[31m", r"e\x1b[2J.py:4"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["run"], "run needs a SCRIPT or -m MODULE"),
        (["run", "nothing.py"], "there is no file nothing.py"),
        (["game.py"], "to start a game: hitstop run game.py"),
        (["--port", "99999"], "must be a number from 0 to 65535"),
        (["--port", "0", "--bind", ""], "the address to listen on is empty"),
        (["run", "--port", "0", "--python", "no-such-python", str(CALLS)], "cannot start no-such-python"),
    ],
)
def test_a_bad_command_line_names_its_cause(tmp_path, arguments, cause):
    done = hitstop(tmp_path, *arguments)
    assert (done.returncode != 0, cause in done.stderr, "Traceback" in done.stderr) == (True, True, False)


def test_the_host_binds_loopback_and_says_when_its_port_is_taken(start_host, tmp_path):
    host = start_host()
    assert host.seen("listening")["address"] == "127.0.0.1"
    assert "the port is in use" in hitstop(tmp_path, "--port", str(host.port)).stderr


def test_a_game_that_fails_before_it_joins_gives_its_error_and_code(start_host, tmp_path):
    (tmp_path / "broken.py").write_text("def (")
    host = start_host("run", "broken.py")
    assert (host.error("continue"), host.quit()) == ("the game ended before it joined", 1)
    assert "SyntaxError" in host.output("stderr")


def test_a_failed_command_names_its_cause_and_the_host_goes_on(run):
    game = run("core/calls.py")
    assert "did you mean continue?" in game.error("contnue")
    assert game.error("until") == "usage: until LINE"
    assert "must be a whole number" in game.error("until soon")
    assert game.error("next 3") == "next takes no argument"
    assert "held before its first line" in game.error("where")
    assert "there is no breakpoint at calls.py:1" in game.error("delete calls.py:1")
    assert "needs a line number" in game.error("break calls.py")
    assert game.go() == "exit"


def test_the_prompt_edits_the_file_and_keeps_the_rest(run, tmp_path):
    file = tmp_path / "breakpoints.txt"
    file.write_text("# mine\nnonsense here\n\nplay  # first\n")
    game = run("core/calls.py")
    assert game.seen("error")["message"].startswith("breakpoints.txt, line 2: no line number")
    assert game.go() == "first"
    game.do(f"break {game.line('call')}")
    game.do(f"break {game.spec('call')} if score")
    game.do("break double")
    game.do("disable play")
    game.do("delete 3")
    assert file.read_text() == f"# mine\nnonsense here\n\noff play  # first\n{game.spec('call')} if score\n"
    assert game.stops() == ["call"]


def test_a_file_that_appears_later_in_a_new_folder_is_watched(start_host, tmp_path):
    host = start_host("run", "--breakpoints", "later/points.txt", GAMES / "core/endless.py")
    host.send("continue &")
    host.wait_for_output("started")
    (tmp_path / "later").mkdir()
    (tmp_path / "later/points.txt").write_text("update")
    assert host.landing() == "update"


def test_a_file_that_cannot_be_read_is_never_written_over(run, tmp_path):
    saved = "play\n".encode("utf-16")
    (tmp_path / "breakpoints.txt").write_bytes(saved)
    game = run("core/calls.py")
    game.do("break double")
    assert "the change holds, but is not saved" in game.all("error")[-1]["message"]
    assert (game.go(), (tmp_path / "breakpoints.txt").read_bytes()) == ("inside", saved)


def test_restart_runs_the_game_again_with_the_same_breakpoints(run):
    game = run("core/calls.py")
    game.set("call")
    assert game.walk("continue", "continue") == ["call", "exit"]
    game.do("restart")
    assert (game.go(), game.stop["game"]) == ("call", 2)


def test_quit_lets_a_game_that_joined_run_on(start_host):
    host = start_host()
    host.do("break play")
    game = host.start_game(CALLS)
    assert (host.go(), host.quit()) == ("first", 0)
    assert game.communicate() == ("3\ndone\n", "")
