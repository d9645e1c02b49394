"""Many games on one host, and games that start others."""

import subprocess
import sys

import pytest

from support.host import GAMES, free_port
from support.processes import python_of

FAMILY = GAMES / "faults/family.py"
FORKS = [pytest.param(how, marks=pytest.mark.posix("fork")) for how in ("fork", "forkserver", "os.fork")]


def test_sixteen_games_share_the_breakpoints(start_host):
    host = start_host()
    host.script = GAMES / "core/calls.py"
    host.set("call")
    games = [host.start_game(host.script)]
    assert host.go() == "call"  # only the first is held, and another's stop would take this command
    games += [host.start_game(host.script) for _ in range(15)]
    for number in range(1, 17):
        host.seen("stopped", lambda stop, number=number: stop["game"] == number)
    pids = [game["pid"] for game in host.result("games")["games"]]
    by_pid = {python_of(game).pid: game for game in games}
    assert sorted(pids) == sorted(by_pid)
    for number in range(1, 17):
        host.do(f"game {number}")
        host.do(f"!score = {number}")
        host.send("continue &")
    outputs = {pid: game.communicate()[0] for pid, game in by_pid.items()}
    assert [outputs[pid] for pid in pids] == [f"{2 * number + 1}\ndone\n" for number in range(1, 17)]


def states(host):
    return [game["state"] for game in host.result("games")["games"]]


def test_a_stop_in_one_can_pause_all(start_host):
    host = start_host()
    host.do("together on")
    host.start_game(GAMES / "core/endless.py")
    host.send("continue &")
    host.wait_for_output("started")
    host.script = GAMES / "core/calls.py"
    host.set("call")
    host.start_game(host.script)
    assert host.wait_for("stopped", where=lambda stop: stop["game"] == 1)["reason"] == "pause"
    assert (states(host), host.value("score")) == (["stopped", "stopped"], "1")
    host.send("continue &")
    host.wait_for("exited")
    while states(host)[0] != "running":
        pass
    host.do("!running = False")
    host.wait_for_output("finished")


@pytest.mark.parametrize("how", ["spawn", *FORKS])
def test_a_child_joins_as_a_game_of_its_own(run, how):
    host = run("faults/family.py", how)
    host.set("work")
    host.set("parent")
    assert (host.go(), host.stop["game"], host.value("name")) == ("work", 2, repr(how))
    host.send("continue &")
    assert host.seen("stopped", lambda stop: stop["game"] == 1)["line"] == host.line("parent")
    assert host.seen("exited", lambda end: end["game"] == 2)["code"] == 4
    host.do("game 1")
    assert host.go() == "exit"
    assert (host.output(), host.output("stderr")) == (f"child {how}\nparent saw 4\n", "")


def test_a_child_that_only_runs_another_program_does_not_join(run):
    host = run("faults/family.py", "subprocess")
    assert (host.go(), host.output(), len(host.all("joined"))) == ("exit", "parent saw 4\n", 1)


@pytest.mark.parametrize("how", ["spawn", FORKS[0]])
def test_with_no_host_a_child_does_not_wait(how):
    command = [sys.executable, "-m", "hitstop.game_agent", FAMILY, how, "+debuggerport", str(free_port())]
    game = subprocess.run(command, capture_output=True, text=True)
    assert (game.stdout, game.stderr.count("no host")) == (f"child {how}\nparent saw 4\n", 1)
