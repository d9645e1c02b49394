"""One side dies, freezes or falls silent."""

import signal
import time
from contextlib import suppress
from unittest.mock import Mock

import psutil
import pytest

from hitstop.debugger_host.model.debugger import Debugger
from support.host import GAMES, PATIENCE, free_port, hitstop_with

CHATTY = GAMES / "faults/chatty.py"


@pytest.mark.first
@pytest.mark.timeout(240)
def test_a_game_that_holds_the_gil_for_a_minute_is_the_same_game(start_host, monkeypatch):
    monkeypatch.delenv("HITSTOP_SILENCE_PATIENCE")
    host = start_host()
    host.script = GAMES / "faults/level_load.py"
    host.set("loaded")
    host.start_game(host.script, 60)
    host.send("continue")
    assert "is silent" in host.wait_for("notice")["message"]
    host.patience = 60 + PATIENCE
    assert (host.landing(), len(host.all("joined"))) == ("loaded", 1)
    assert host.go() == "exit"


@pytest.mark.first
@pytest.mark.parametrize("is_piped_ahead", [False, True])
def test_a_condition_that_holds_the_gil_is_named_and_quit_still_works(
    start_host, tmp_path, monkeypatch, is_piped_ahead
):
    monkeypatch.delenv("HITSTOP_SILENCE_PATIENCE")
    if is_piped_ahead:
        monkeypatch.setattr("support.host.HITSTOP", hitstop_with({"backends.liveness.LOST_SECONDS": 5}))
    (tmp_path / "game.py").write_text("import ctypes\nlibc = ctypes.PyDLL(None)\nprint(1)\n")
    host = start_host("run", "game.py")
    host.do("break game.py:3 if libc.pause()")
    host.send("continue")
    if is_piped_ahead:
        host.send("quit")
        assert "`continue` waits no longer" in host.seen("error")["message"]
    assert "the condition or log field at game.py:3" in host.seen("notice")["message"]
    if not is_piped_ahead:
        host.send("quit")
    host.process.wait(PATIENCE)
    assert not psutil.pid_exists(host.seen("joined")["pid"])


@pytest.mark.first
@pytest.mark.parametrize("is_stopped", [True, False])
def test_the_game_outlives_a_killed_host_and_joins_the_next(start_host, is_stopped):
    host = start_host(port=free_port())
    host.script = CHATTY
    game = host.start_game(CHATTY)
    host.set("update", "if turn > 2")
    assert host.go() == "update"
    if not is_stopped:
        host.set("update", "if turn < 0")
        host.send("continue &")
        host.wait_for_output("5")
    host.process.kill()
    assert "lost the host" in game.stderr.readline()
    assert "30\n" in iter(game.stdout.readline, "")
    second = start_host(port=host.port)
    second.script = CHATTY
    second.set("update")
    assert second.landing() == "update"


def test_a_game_that_the_host_started_can_still_print_after_the_host_is_killed(start_host, tmp_path):
    host = start_host("run", CHATTY, port=free_port())
    host.send("continue &")
    host.wait_for_output("2")
    game = psutil.Process(host.seen("joined")["pid"])
    try:
        host.process.kill()
        host.process.wait()
        second = start_host(port=host.port)
        second.wait_for("output")
        (tmp_path / "stop").touch()
        assert second.seen("exited")["code"] == 0
    finally:
        with suppress(psutil.NoSuchProcess):
            game.kill()


@pytest.mark.posix("signals")
@pytest.mark.parametrize("who", ["game", "host"])
def test_either_side_may_be_suspended_during_a_stop(start_host, who):
    host = start_host()
    host.script = CHATTY
    game = host.start_game(CHATTY)
    host.set("update")
    assert host.go() == "update"
    frozen = game if who == "game" else host.process
    frozen.send_signal(signal.SIGSTOP)
    time.sleep(6)  # the fault itself: longer than a connection lasts in silence
    frozen.send_signal(signal.SIGCONT)
    assert (host.value("turn"), host.go(), host.value("turn")) == ("1", "update", "2")
    assert len(host.all("joined")) == 1


@pytest.mark.posix("signals")
@pytest.mark.first
def test_a_host_that_was_away_for_long_gets_its_game_and_breakpoints_back(start_host):
    host = start_host()
    host.script = CHATTY
    game = host.start_game(CHATTY)
    host.set("update")
    assert host.go() == "update"
    host.process.send_signal(signal.SIGSTOP)
    assert "lost the host" in game.stderr.readline()
    assert "3\n" in iter(game.stdout.readline, "")
    host.process.send_signal(signal.SIGCONT)
    assert (host.landing(), len(host.all("joined"))) == ("update", 1)
    assert int(host.value("turn")) > 3


@pytest.mark.posix("signals")
def test_a_started_game_that_is_killed_is_reported_with_its_signal(start_host):
    host = start_host("run", CHATTY)
    host.send("continue &")
    host.wait_for_output("2")
    psutil.Process(host.seen("joined")["pid"]).kill()
    ended = host.wait_for("exited")
    assert (ended["code"], "SIGKILL" in ended["message"], host.quit()) == (137, True, 137)


def test_a_joined_game_that_is_killed_is_reported(start_host):
    host = start_host()
    game = host.start_game(CHATTY)
    host.send("continue &")
    host.wait_for_output("2")
    game.kill()
    assert "was killed" in host.wait_for("exited")["message"]
    assert host.error("next") == "the game has ended"


@pytest.mark.parametrize(
    ("silence", "has_vanished", "is_judged"), [(0.4, "", True), (0.6, "", False), (1.6, "it has", True)]
)
def test_no_crash_is_reported_while_another_game_may_yet_say_that_it_was_the_cause(
    tmp_path, silence, has_vanished, is_judged
):
    def game(silence, how):
        backend = Mock(remote=Mock(silence=silence), how_it_vanished=Mock(return_value=how))
        return Mock(backend=backend, origin=None, is_live=True, is_silent=False)

    debugger = Debugger(tmp_path / "breakpoints.txt", holds_games=False)
    debugger.games, debugger._end = [game(silence, has_vanished), game(1.55, "it has crashed")], Mock()
    debugger._check_on(debugger.games[1])
    assert debugger._end.called == is_judged
