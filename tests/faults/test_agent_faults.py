"""The agent fails, leaves, or shares the interpreter."""

import os
import sys

import psutil
import pytest

from support.host import GAMES
from support.needs import need_module


def test_a_fault_in_the_agent_is_reported_and_the_game_goes_on(debug):
    game = debug("core/calls.py", at="call")
    game.do("!import hitstop.game_agent.control.stepping as broken; del broken.Step.ends_at_line")
    game.send("next")
    report = game.wait_for("error", expects_fault=True)["message"]
    assert "had a fault and detached" in report
    assert "ends_at_line" in report
    assert (game.wait_for("exited", expects_fault=True)["code"], game.output()) == (0, "3\ndone\n")


def test_detach_restores_every_hook(start_host, tracing):
    host = start_host()
    host.script = GAMES / "faults/hooks.py"
    host.set("update")
    flags = [*host.flags, "+debuggerengine", tracing[0]]
    game = host.start_game(host.script, launcher=False, flags=flags, env={"HITSTOP_PLACEMENT": tracing[1]})
    assert host.go() == "update"
    host.value("repr(before)")
    host.do("detach")
    assert game.communicate() == ("[]\n", "")


def test_coverage_works_beside_it_or_the_clash_is_named(start_host, tmp_path, tracing):
    need_module("coverage")
    (tmp_path / "game.py").write_text(
        "import coverage\n"
        "def update():\n"
        "    return 1\n"
        "measure = coverage.Coverage(data_file=None)\n"
        "measure.start()\n"
        "update()\n"
        "measure.stop()\n"
        "print(sorted(measure.get_data().lines(__file__) or ()))\n"
    )
    (tmp_path / "breakpoints.txt").write_text("update")
    environment = {"HITSTOP_PLACEMENT": tracing[1], "COVERAGE_CORE": "ctrace"}
    host = start_host("run", "--engine", tracing[0], "game.py", env=environment)
    stops = host.stops()
    if tracing[0] == "monitoring":
        assert (stops, host.output(), host.all("error")) == (["game.py:3"], "[3]\n", [])
    else:
        assert "another tool on sys.settrace (coverage)" in host.seen("error")["message"]
    assert host.seen("exited")["code"] == 0


@pytest.mark.parametrize("tool", ["cProfile", "pdb"])
def test_a_profiler_and_pdb_work_beside_it_or_the_clash_is_named(start_host, tmp_path, tool):
    start = {
        "cProfile": "import cProfile; cProfile.run('update()')",
        "pdb": "import io, pdb; pdb.Pdb(stdin=io.StringIO('n\\nc\\n'), stdout=sys.stdout).runcall(update)",
    }
    (tmp_path / "game.py").write_text(
        f"import sys\ndef update():\n    hp = 1\n    return hp\n{start[tool]}\n"
    )
    (tmp_path / "breakpoints.txt").write_text("game.py:4")
    host = start_host("run", "game.py")
    assert host.stops() == ["game.py:4"]
    assert "update" in host.output()
    assert bool(host.all("error")) == (tool == "pdb" and sys.version_info < (3, 12))
    assert host.seen("exited")["code"] == 0


def test_the_key_is_on_no_command_line_and_in_no_output(run):
    host = run("core/calls.py", at="call")
    game = psutil.Process(host.seen("joined")["pid"])
    seen = [game.cmdline(), psutil.Process(host.process.pid).cmdline()]
    host.go()
    assert os.environ["HITSTOP_KEY"] not in str([seen, host.events])
