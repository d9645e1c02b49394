"""The two ways to join, and what a game sees of them."""

import os
import shutil
import subprocess
import sys

import pytest

from support.host import GAMES, HITSTOP, free_port, markers


def outcome(process):
    output, errors = process.communicate()
    return output, [line for line in errors.splitlines() if "runpy" not in line], process.returncode


@pytest.mark.parametrize("ending", ["exit", "message", "raise", "interrupt"])
@pytest.mark.parametrize("target", [["sub/mirror.py"], ["-m", "sub.mirror"], ["bundle"]])
def test_a_launched_game_sees_a_plain_run(start_host, tmp_path, target, ending):
    for folder, name in (("sub", "mirror.py"), ("bundle", "__main__.py")):
        (tmp_path / folder).mkdir()
        shutil.copy(GAMES / "core/mirror.py", tmp_path / folder / name)
    host = start_host()
    arguments = [*target, ending, "+map", "e1m1"]
    plain = outcome(host.start_game(*arguments, launcher=False, flags=["--last"]))
    game = host.start_game(*arguments, flags=[*host.flags, "--last"])
    host.stops()
    assert outcome(game) == plain
    assert host.seen("exited")["code"] == {"exit": 7, "interrupt": 130}.get(ending, 1)


def test_hitstop_run_exits_with_the_games_code(run):
    game = run("core/mirror.py", "--json", "-m")
    assert (game.go(), game.quit()) == ("exit", 7)
    assert "'--json', '-m']" in game.output()


@pytest.mark.parametrize(("argument", "code"), [("fine", 0), ("fail", 3)])
def test_attach(start_host, tracing, argument, code):
    host = start_host()
    host.script = GAMES / "core/attached.py"
    host.set("play")
    flags = [*host.flags, "+debuggerengine", tracing[0]]
    game = host.start_game(
        host.script, argument, launcher=False, flags=flags, env={"HITSTOP_PLACEMENT": tracing[1]}
    )
    assert host.stops() == ["play"]
    assert (host.seen("joined")["engine"], host.seen("exited")["code"]) == (tracing[0], code)
    assert host.output() == game.communicate()[0] == f"[{argument!r}]\n"


def test_without_flags_hitstop_is_absent(tmp_path):
    probe = "import sys, hitstop.game_agent as agent; agent.attach(); print({'enet'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", probe], cwd=tmp_path, text=True) == "set()\n"


def test_output_and_an_uncaught_error_travel_on_the_link(start_host):
    host = start_host()
    game = host.start_game(GAMES / "core/crash.py")
    assert (host.go(), host.stop["reason"], host.value("hp")) == ("raise", "error", "0")
    assert host.stop["message"] == "ZeroDivisionError: division by zero"
    assert (host.output(), host.output("stderr")) == ("alive\n", "careful\n")
    assert (host.go(), host.seen("exited")["code"], game.wait()) == ("exit", 1, 1)
    assert host.output("stderr").endswith("ZeroDivisionError: division by zero\n")


def test_the_games_own_breakpoints_add_to_the_hosts(start_host, tmp_path):
    host = start_host()
    host.script = GAMES / "core/calls.py"
    (tmp_path / "own.txt").write_text(f"double\nnot a breakpoint\n{host.spec('end')}\n")
    host.set("first")
    host.start_game(host.script, "+breakpointsfile", "own.txt")
    assert host.walk("continue", "continue") == ["first", "inside"]
    assert "own.txt, line 2" in host.seen("error")["message"]
    host.do(f"delete {host.spec('end')}")
    assert host.go() == "exit"


def test_with_no_host_the_game_runs_on_and_joins_later(start_host, tmp_path):
    port, script = free_port(), GAMES / "core/endless.py"
    command = [sys.executable, "-m", "hitstop.game_agent", script, "+debuggerport", str(port)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as game:
        try:
            assert game.stdout.readline().startswith(f"hitstop: no host at localhost:{port};")
            assert game.stdout.readline() == "started\n"
            (tmp_path / "breakpoints.txt").write_text(f"endless.py:{markers(script)['update']}")
            host = start_host(port=port)
            assert host.landing() == "update"
            assert host.quit() == 0
            assert start_host(port=port).landing() == "update"  # quit leaves it for the next host
        finally:
            game.kill()


def test_a_wrong_key_gets_nothing_and_a_line_on_both_sides(start_host):
    host = start_host()
    host.do("break play")
    game = host.start_game(GAMES / "core/calls.py", env={"HITSTOP_KEY": "x" * 32})
    output, errors = game.communicate()
    assert (output, game.returncode) == ("3\ndone\n", 0)
    assert "refused this game: the key is wrong" in errors
    assert "its key is wrong" in host.seen("error")["message"]
    assert not host.all("joined")


def test_another_version_gets_nothing_and_a_line_on_both_sides(start_host, tmp_path):
    (tmp_path / "future.py").write_text(
        "from hitstop.protocol import connection\n"
        "connection.Connection.__init__.__kwdefaults__['version'] = connection.VERSION = 2\n"
        "from hitstop.game_agent import attach\nattach()\n"
    )
    host = start_host()
    assert (
        "does not speak protocol version 2" in host.start_game("future.py", launcher=False).communicate()[1]
    )
    assert "it speaks protocol version 2 and this side 1" in host.seen("error")["message"]
    assert not host.all("joined")


@pytest.mark.parametrize(
    ("flags", "env", "cause"),
    [
        (["+debuggerport", "http"], {}, "+debuggerport must be a number"),
        (["+debuggerport"], {}, "+debuggerport needs a value"),
        (["+debuggerport", "1", "+debuggerengine", "fast"], {}, "must be settrace or monitoring"),
        (["+debuggerport", "1"], {"HITSTOP_KEY": "short"}, "HITSTOP_KEY has 5 characters"),
    ],
)
def test_a_bad_setting_is_named_and_the_game_still_runs(flags, env, cause):
    command = [sys.executable, "-m", "hitstop.game_agent", GAMES / "core/calls.py", *flags]
    game = subprocess.run(command, env=os.environ | env, capture_output=True, text=True)
    assert (game.stdout, cause in game.stderr) == ("3\ndone\n", True)


def test_one_machine_needs_no_set_up(start_host, monkeypatch):
    monkeypatch.delenv("HITSTOP_KEY")
    host = start_host()
    host.start_game(GAMES / "core/calls.py")
    assert host.go() == "exit"
    assert len(subprocess.check_output([*HITSTOP, "key"]).strip()) == 64
