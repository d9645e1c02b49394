"""A limit is said once, when the game meets it. What could be fixed instead has its right value here."""

import os
import py_compile
import subprocess
import sys

import pytest

from support.host import PATIENCE, free_port
from support.needs import need_module


def notices(game):
    return [notice["message"] for notice in game.all("notice")]


def test_a_renamed_or_unpickled_copy_stops_and_one_with_no_original_is_named(debug):
    need_module("cloudpickle")
    game = debug("limits/copies.py")
    game.set("named")
    assert (game.go(), game.stop["function"]) == ("named", "other")
    game.set("sent")  # after the copy was made
    assert game.walk("continue", "continue", "continue") == ["sent", "named", "sent"]
    assert (game.value("n"), notices(game)) == ("2", [])
    game.send("continue &")
    game.seen("exited", lambda end: end["game"] == 1)
    [notice] = notices(game)
    assert "a copy of sent from cloudpickle names no file" in notice
    assert game.output() == "2 4\n2 4\n6\n"


def test_errors_that_are_kept_or_cleaned_up_after(run):
    game = run("limits/kept.py")
    remarks = [game.stop["message"].partition("\n")[2] for _ in iter(game.go, "exit")]
    in_foreign_loop, after_finally, after_except, plain = remarks
    assert (in_foreign_loop, plain) == ("", "")
    assert after_finally.startswith("a `finally` in with_finally has run since")
    assert after_except.startswith("an `except` in with_except has run since")
    future, crash = notices(game)
    assert future == "a future has kept a ValueError, so nothing stops; `catch ValueError` stops at its raise"
    assert crash.startswith("the recording of this crash is kept")
    assert game.output() == "heard boom\ntidy\n"


def test_errors_that_any_library_keeps(run):
    game = run("limits/hoarder.py")
    game.send("continue &")
    game.wait_for_output("kept")
    game.go("pause")
    kept = ["a pool has kept a KeyError", "wsgiref.handlers has kept a ValueError"]
    assert [notice.partition(",")[0] for notice in notices(game)] == kept
    game.do("!is_waiting = False")
    assert game.go() == "exit"
    kept.append("wsgiref.handlers has kept an IndexError")
    assert [notice.partition(",")[0] for notice in notices(game)] == kept


def test_values_that_another_thread_reads_and_input_that_has_ended(debug, tracing):
    game = debug("limits/waiting.py", at="input")
    assert (game.value("ready.is_set()"), notices(game)) == ("True", [])
    game.do("thread 2")
    assert (game.value("mine"), game.value("mine")) == ("7", "7")
    game.do("eof")
    game.send("continue &")
    game.wait_for_output("waiting")
    assert game.value("1 + 1") == "2"
    game.do("catch KeyError")
    game.value("0")
    expected = ["another thread reads its values", "`input TEXT` gives it a line", "a spare thread runs"]
    expected += ["`catch` traces every call"] * (tracing[0] == "settrace")
    for words, notice in zip(expected, notices(game), strict=True):
        assert words in notice


def test_a_limit_from_before_the_host_is_on_the_console_and_reaches_each_host(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "import sys\n"
        "from hitstop.game_agent import attach\n"
        "from hitstop.game_agent.engines.registry import engines\n"
        "engines.services.explain('early')\n"
        "attach()\n"
        "for _ in range(2): engines.services.explain('late')\n"
        "print('running', flush=True)\n"
        "sys.stdin.read()\n"
    )
    first = start_host(port=free_port())
    game = first.start_game("game.py", "+debuggerrecord", "off", launcher=False)
    first.wait_for("joined")
    first.send("continue &")
    first.wait_for_output("running")
    first.quit()
    second = start_host(port=first.port)
    second.seen("notice", lambda notice: notice["message"] == "late")
    assert notices(first) == notices(second) == ["early", "late"]
    assert game.communicate()[1] == "hitstop: early\n"


def test_a_console_that_is_given_up_at_exit_is_named_to_the_host_and_in_the_file(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "from hitstop.game_agent import log\nfor _ in range(30): log('flood').info('x' * 10_000)\n"
    )
    unread, console = os.pipe()
    host = start_host()
    watched = host.start_game("game.py", stderr=console)
    alone = subprocess.Popen([sys.executable, "game.py"], cwd=tmp_path, stderr=console)
    host.games.append(alone)
    assert (host.go(), watched.wait(PATIENCE), alone.wait(PATIENCE)) == ("exit", 0, 0)
    os.close(unread)
    os.close(console)
    words = "the console has taken nothing"
    assert [words in entry for entry in host.logs()] == [False] * 30 + [True]
    assert [file.read_text().count(words) for file in (tmp_path / "Saved").iterdir()] == [1, 1]


def test_the_exit_code_of_an_attached_game_that_raises_system_exit(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "from hitstop.game_agent import attach\nattach()\n"
        "error = SystemExit(1)\nerror.code += 4\nraise error\n"
    )
    host = start_host()
    game = host.start_game("game.py", launcher=False)
    assert (host.go(), host.seen("exited")["code"], game.wait()) == ("exit", 5, 5)


def test_a_clock_that_attach_cannot_reach_and_what_slows_the_game(start_host, tmp_path):
    keepers = [
        "me.now = time.monotonic",
        "now = time.time",
        "me.f = lambda now=time.perf_counter: now",
        "pass",
    ]
    for number, keeper in enumerate(keepers):
        (tmp_path / f"game{number}.py").write_text(
            "import time\nfrom time import perf_counter\nfrom hitstop.game_agent import attach\n"
            f"class Game:\n    now = time.time\n    def run(me):\n        {keeper}\n"
            "        attach()\n        breakpoint()\n        me.hp = 1\n"
            "Game().run()\n"
        )
        host = start_host()
        host.start_game(
            f"game{number}.py", launcher=False, flags=[*host.flags, "+debuggerengine", "settrace"]
        )
        host.go()
        assert ("that one runs on through stops" in str(notices(host))) == (keeper != "pass"), keeper
    assert host.do("break game3.py:10").endswith(
        "events slow the game for as long as a breakpoint needs them"
    )
    host.do("!me.hp = 0")
    assert host.do("watch me.hp").endswith("writes to objects of its class now take longer")


def test_a_file_of_the_games_that_keeps_the_agent_out_is_named(tmp_path):
    (tmp_path / "datetime.py").touch()
    (tmp_path / "game.py").write_text("from hitstop.game_agent import attach\nattach()\nprint('ran')\n")
    command = [sys.executable, "game.py", "+recordfile", "run.hitstop"]
    game = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
    assert game.stdout == "ran\n"
    assert "its own datetime.py needs `hitstop run`" in game.stderr


def test_a_breakpoint_and_a_watch_leave_a_pickle_as_it_was(start_host, tmp_path):
    need_module("dill")
    (tmp_path / "game.py").write_text(
        "import dill\n"
        "class Player:\n"
        "    def hit(self):\n"
        "        'It hurts, a lot.'\n"
        "        self.hp = 1\n"
        "player = Player()\n"
        "player.hit()\n"
        "print(dill.dumps(player))\n"
        "breakpoint()\n"
        "print(dill.dumps(player))\n"
    )
    plain = start_host("run", "game.py")
    plain.go()
    game = start_host("run", "game.py")
    game.do("break game.py:5 if not self")
    game.go()
    assert game.output() == plain.output() != ""
    game.do("watch player.hp")
    assert game.go() == plain.go() == "exit"
    assert (game.output(), notices(game)) == (plain.output(), [])


def test_a_network_peer_is_named_at_the_first_stop_that_has_a_socket(start_host, tmp_path):
    (tmp_path / "game.py").write_text(
        "import socket\nlocal = socket.socketpair()\nbreakpoint()\n"
        "server = socket.create_server(('127.0.0.1', 0))\nbreakpoint()\nbreakpoint()\n"
    )
    game = start_host("run", "game.py")
    assert (game.go(), game.value("1"), notices(game)) == ("game.py:3", "1", [])
    assert game.stops() == ["game.py:5", "game.py:6"]
    [notice] = notices(game)
    assert "a peer's clocks and timeouts run on" in notice


def test_so_is_one_behind_a_socket_that_python_does_not_know(start_host, tmp_path):
    (tmp_path / "game.py").write_text("import socket\nsocket.socket().detach()\nbreakpoint()\n")
    game = start_host("run", "game.py")
    game.go()
    assert "a peer's clocks and timeouts run on" in game.seen("notice")["message"]


def test_a_clock_that_runs_on_for_lack_of_source_is_named(start_host, tmp_path):
    (source := tmp_path / "game.py").write_text("import time\nbreakpoint()\ntime.time()\nbreakpoint()\n")
    py_compile.compile(source, tmp_path / "game.pyc")
    source.unlink()
    game = start_host("run", "game.pyc")
    assert (game.go(), notices(game)) == ("game.py:2", [])
    assert game.stops() == ["game.py:4"]
    [notice] = notices(game)
    assert "run on through stops in code that has no source" in notice


def test_a_tick_that_does_not_end_is_named(start_host, tmp_path):
    (tmp_path / "game.py").write_text("import time\nwhile True:\n    time.sleep(0.01)\n")
    game = start_host("run", "game.py", env={"HITSTOP_TICK_PATIENCE": "0.1"})
    game.send("tick &")
    notice = game.seen("notice")["message"]
    assert notice.startswith("no tick has ended for 0.1 s") and notice.endswith("marks them with tick()")
    assert game.go("pause").startswith("game.py:")


DEPTHS = """
import sys, threading, time
def depth():
    try:
        return depth() + 1
    except RecursionError:
        return 0
def read_clock():
    time.monotonic(), time.sleep(0)
    read_clock()
print(depth())
thread = threading.Thread(target=lambda: print(depth()))
thread.start(), thread.join()
sys.setrecursionlimit(200)
breakpoint()
print(depth())
try:
    read_clock()
except RecursionError:
    pass
"""


@pytest.mark.conformance
@pytest.mark.parametrize("command", [["game.py"], ["-m", "game"]])
def test_the_game_has_a_plain_runs_stack_and_hears_where_a_stand_in_takes_some(start_host, tmp_path, command):
    (tmp_path / "game.py").write_text(DEPTHS)
    env = os.environ | {"PYTHONBREAKPOINT": "0"}
    plain = subprocess.check_output([sys.executable, *command], cwd=tmp_path, env=env, text=True)
    game = start_host("run", *command)
    game.go()
    assert (game.value("sys.getrecursionlimit()"), notices(game)) == ("200", [])
    assert (game.go(), game.output()) == ("exit", plain)
    assert "needs a few more frames than in a plain run" in str(notices(game))


FILTERS = """
import os, pickle, warnings
def show():
    it = warnings.filters
    print(it, len(it), it[:1], it == list(it), [0] + it, [*reversed(it)], pickle.loads(pickle.dumps(it)))
show()
with warnings.catch_warnings():
    warnings.simplefilter("error")
    warnings.filterwarnings("ignore", module="__main__")
    pygame = __import__("pygame")
    pygame.display.init(), pygame.display.set_mode((8, 8)), pygame.display.set_gamma(1.0)
    show()
    print(warnings.filters.pop(0))
    try:
        pygame.display.set_gamma(1.0)
    except DeprecationWarning:
        print("raised")
    warnings.resetwarnings()
    warnings.filters.insert(-5, ("once", None, UserWarning, None, 0))
    show()
show()
"""


def test_the_warning_filters_are_the_games_own(start_host, tmp_path):
    (tmp_path / "game.py").write_text(FILTERS)
    plain = subprocess.check_output([sys.executable, "game.py"], cwd=tmp_path, text=True)
    game = start_host("run", "game.py")
    assert (game.go(), game.output()) == ("exit", plain)
    assert "raised" in plain
