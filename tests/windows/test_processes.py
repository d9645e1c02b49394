"""How a game starts and ends on Windows, and what the host makes of its console."""

import json
import subprocess
import sys

import psutil
import pytest

from support.consoles import OWN_CONSOLE
from support.host import PATIENCE
from support.processes import is_alive, wait_for_ends
from support.replay import killed_if_late, write_game

pytestmark = pytest.mark.windows

HANDLED = """
    import ctypes, sys
    from hitstop.game_agent import log

    log("game").info("started")
    print(__file__, sys.path[0], input(), sep="\\n")
    for fail in (lambda: ctypes.windll.kernel32.RaiseException(0x8001010D, 0, 0, None),  # as COM does
                 lambda: ctypes.string_at(1)):
        try:
            fail()
        except OSError:
            pass
    print("x" * 200_000, end="")  # more than a pipe holds
    sys.exit(-2)
"""
PARENT = """
    import subprocess, sys

    python = sys._base_executable, "-I", "-S", "-c"
    child = subprocess.Popen([*python, "import time; time.sleep(999)"])
    orphan = "import subprocess, sys; print(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid)"
    pid = subprocess.check_output([*python, orphan, *child.args], text=True)
    pids = [child.pid, int(pid)]
    breakpoint()
"""
AT_A_CONSOLE = """
    import ctypes, json, os, struct, subprocess, sys
    from hitstop.debugger_host.backends.terminals import is_terminal

    def type_in(text):
        for letter in text:
            key, control = {"\\r": (0x0D, 0), "\\3": (0x43, 8)}.get(letter, (0, 0))
            event = struct.pack("HxxiHHHHI", 1, True, 1, key, 0, ord(letter), control)
            assert kernel.WriteConsoleInputW(handle, event, 1, ctypes.byref(ctypes.c_ulong()))

    def hear(kind):
        return next(event for event in map(json.loads, host.stdout) if event["event"] == kind)

    kernel, keys = ctypes.windll.kernel32, os.open("CONIN$", os.O_RDWR)
    handle = ctypes.c_void_p(__import__("msvcrt").get_osfhandle(keys))
    print(os.isatty(0), is_terminal(0))
    os.dup2(keys, 0)
    print(is_terminal(0))
    command = [sys.executable, "-m", "hitstop.debugger_host", "run", "--json", "--port", "0", "game.py"]
    host = subprocess.Popen(command, stdin=keys, stdout=subprocess.PIPE)
    kernel.SetConsoleCtrlHandler(None, True)
    type_in("continue\\r")
    print(hear("output")["text"][:3])
    type_in("\\3")
    print(hear("stopped")["reason"])
    type_in("print 6 * 7\\r")
    print(hear("result")["value"])
    type_in("quit\\r")
    print(host.wait())
"""


def test_a_game_has_the_paths_and_the_end_of_a_plain_run(start_host, tmp_path):
    game = write_game(tmp_path, HANDLED)
    host = start_host("run", r".\game.py")
    host.do("input Zoë 猫")
    assert host.go() == "exit"
    assert host.output().splitlines() == [str(game), str(tmp_path), "Zoë 猫", "x" * 200_000]
    assert host.seen("exited")["code"] == host.quit() == 0xFFFFFFFE

    # Neither exception was a crash.
    assert host.logs() == ["started"]
    [log_file] = (tmp_path / "Saved").iterdir()
    assert "exception" not in log_file.read_text("utf-8") + host.output("stderr")


def test_restart_and_quit_end_all_that_the_game_has_started(start_host, tmp_path):
    host = start_host("run", "--no-record", write_game(tmp_path, PARENT))

    def children():
        host.go()
        return list(map(psutil.Process, json.loads(host.value("pids"))))

    first = children()
    assert all(map(is_alive, first))
    host.do("restart")
    wait_for_ends(first)
    second = children()
    host.quit()
    wait_for_ends(second)


def test_what_a_game_leaves_behind_at_its_own_end_runs_on(start_host, tmp_path):
    text = "import subprocess, sys\nprint(subprocess.Popen([sys._base_executable, '-Sc', sys.argv[1]]).pid)"
    wait = "import os, time\nwhile not os.path.exists('go'): time.sleep(0.1)\nos.mkdir('lived')"
    host = start_host("run", "--no-record", write_game(tmp_path, text), wait)
    assert host.go() == "exit"
    child = psutil.Process(int(host.output()))
    host.quit()
    (tmp_path / "go").touch()
    wait_for_ends([child])
    assert (tmp_path / "lived").exists()


def test_ctrl_c_at_a_console_pauses_the_game_and_nul_is_no_console(tmp_path):
    write_game(tmp_path, "import time\nprint('running', flush=True)\nwhile True:\n    time.sleep(0.01)")
    command = [sys.executable, "-u", write_game(tmp_path, AT_A_CONSOLE, "user.py")]
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **streams, **OWN_CONSOLE) as user:
        for line in ("True False", "True", "run", "pause", "42", "0"):
            with killed_if_late(user):
                assert user.stdout.readline() == f"{line}\n"
        user.wait(PATIENCE)
