"""A game's own tracer or profiler gets what it would in a plain run, and breakpoints go on working."""

import subprocess
import sys

import pytest

from support.needs import need_module


def test_the_games_trace_function_hears_what_it_does_in_a_plain_run(debug):
    game = debug("unchanged/own_tracer.py")
    game.set("loop", "if hurt(1) > 9"), game.set("body", "log {number}")
    game.set("hurt_ends", "if hp == 6"), game.set("hurt", "log {hp}"), game.set("end")
    assert game.go() == "hurt_ends"  # on the thread
    game.do(f"delete {game.spec('hurt_ends')}")
    assert game.stops() == ["end"]
    assert game.output() == subprocess.check_output([sys.executable, game.script], text=True)
    assert game.logs() == ["3", "0", "1", "True", "5", "7"]  # not where it jumps or raises


def test_coverage_in_c_counts_the_games_lines_alone_through_a_stop_and_a_step(start_host, tmp_path, tracing):
    need_module("coverage")
    (tmp_path / "game.py").write_text(
        "import coverage, threading\n"
        "def update():\n"
        "    hp = 1\n"
        "    return hp\n"
        "def work():\n"
        "    return 2\n"
        "measure = coverage.Coverage(data_file=None, include=[__file__])\n"
        "measure.start()\n"
        "update()\n"
        "(thread := threading.Thread(target=work)).start(), thread.join()\n"
        "measure.stop()\n"
        "print(sorted(measure.get_data().lines(__file__)))\n"
    )
    (tmp_path / "breakpoints.txt").write_text("update\nwork\ngame.py:12")
    environment = {"HITSTOP_PLACEMENT": tracing[1], "COVERAGE_CORE": "ctrace"}
    host = start_host("run", "--engine", tracing[0], "game.py", env=environment)
    assert host.walk("continue", "next") == ["game.py:3", "game.py:4"]
    assert host.stops() == ["game.py:6", "game.py:12"]
    assert (host.output(), host.output("stderr"), host.all("error")) == ("[3, 4, 6]\n", "", [])


@pytest.mark.parametrize("tool", ["cProfile", "pdb"])
def test_a_profiler_and_pdb_work_beside_it(start_host, tmp_path, tool):
    start = {
        "cProfile": "import cProfile; cProfile.run('update()')",
        "pdb": "import io, pdb; pdb.Pdb(stdin=io.StringIO('s\\nc\\n'), stdout=sys.stdout).runcall(update)",
    }
    (tmp_path / "game.py").write_text(
        f"import sys, time\ndef update():\n    hp = time.time()\n    return hp\n{start[tool]}\n"
    )
    (tmp_path / "breakpoints.txt").write_text("game.py:4")
    host = start_host("run", "game.py")
    assert host.stops() == ["game.py:4"]
    assert ("(update)" if tool == "cProfile" else "game.py(4)update()") in host.output()
    assert "hits.py" not in host.output()
    assert any("stands in for" in it["message"] for it in host.all("notice")) == (tool == "cProfile")
    assert (host.all("error"), host.seen("exited")["code"]) == ([], 0)


MONITOR = """\
import sys, time
def update():
    hp = time.time()
    return hp
def note(code, place):
    print(sys._getframe(1).f_code is code, code.co_name, place)
watcher, events = sys.monitoring, sys.monitoring.events
watcher.use_tool_id(1, "mine")
for event in (events.LINE, events.PY_START):
    watcher.register_callback(1, event, note)
watcher.set_events(1, events.LINE | events.PY_START)
update()
watcher.set_events(1, 0)
print(watcher.register_callback(1, events.LINE, None) is note)
"""

if sys.version_info >= (3, 12):

    def test_a_monitoring_tool_hears_what_it_does_in_a_plain_run(start_host, tmp_path):
        (tmp_path / "game.py").write_text(MONITOR)
        (tmp_path / "breakpoints.txt").write_text("game.py:4\ngame.py:12 log here")
        host = start_host("run", "game.py")
        assert (host.stops(), host.logs()) == (["game.py:4"], ["here"])
        assert host.output() == subprocess.check_output([sys.executable, "game.py"], cwd=tmp_path, text=True)
