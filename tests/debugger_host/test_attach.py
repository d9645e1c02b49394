"""`hitstop attach PID`."""

import os
import subprocess
import sys
from contextlib import contextmanager

from support.host import HITSTOP, PATIENCE
from support.processes import python_of
from support.replay import read_until, write_game

GAME = """\
    import ctypes, sys, time
    if sys.platform == "linux":  # PR_SET_PTRACER, for systems with Yama
        ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_ulong(-1), 0, 0, 0)
    def step(turn):
        time.sleep(0.01)

    print("running", flush=True)
    for turn in range(10**9):
        step(turn)
"""
SHELL = ["cmd", "/k", "echo running"] if sys.platform == "win32" else ["sh", "-c", "echo running; read line"]


@contextmanager
def running(*command):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            read_until(process, "running")
            yield process
        finally:
            process.kill()


def refusal(pid):
    command = [*HITSTOP, "attach", str(pid)]
    ended = subprocess.run(command, input="", capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode and "Traceback" not in ended.stderr, ended
    return ended.stderr


def test_a_running_game_joins_each_host_that_asks_or_is_too_old(start_host, tmp_path):
    with running(sys.executable, write_game(tmp_path, GAME)) as game:
        pid = python_of(game).pid
        if sys.version_info < (3, 14):
            assert "`attach` needs 3.14 or later; start it with `hitstop run`" in refusal(pid)
            return
        turns = []
        for ending in ("quit", "detach", "quit"):
            host = start_host("attach", pid, env={"HITSTOP_KEY": os.urandom(20).hex()})
            assert host.seen("joined")["pid"] == pid
            host.go("pause")
            host.do("break step")
            assert host.go() == "game.py:5"
            turns.append(int(host.value("turn")))
            host.do("delete step")
            host.send(ending)
            assert host.quit() == 0
        assert turns == sorted(set(turns)) and game.poll() is None


def test_what_cannot_be_attached_to_is_named():
    with running(*SHELL) as shell:
        assert "which is not Python" in refusal(shell.pid)
    assert "there is no process 2000000000" in refusal(2_000_000_000)
    assert "attach needs one PID" in refusal("game.py")
