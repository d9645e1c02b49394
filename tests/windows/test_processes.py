"""How a game starts and ends on Windows, and what the host makes of its console."""

import os
import subprocess
import sys

import psutil
import pytest

from hitstop.debugger_host.backends.encoding import agree_on_encoding
from support.consoles import OWN_CONSOLE
from support.host import PATIENCE
from support.processes import wait_for_ends
from support.replay import killed_if_late, write_game
from support.screen import eventually

pytestmark = [pytest.mark.windows, pytest.mark.wine]

# The process between it and its grandchild ends, so no search of children would find that.
PARENT = """
    import subprocess, sys

    python = sys._base_executable, "-I", "-S", "-c"
    wait = "import os, time\\nwhile not os.path.exists('go'): time.sleep(0.2)\\nos.mkdir('lived')"
    start = "import subprocess, sys; print(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid)"
    pid = int(subprocess.check_output([*python, start, *python, wait]))
"""
HANDLED = """
    import ctypes, os, shutil
    from hitstop.game_agent import log

    if not os.path.exists("editor.exe"):  # any program for windows will do
        shutil.copy(os.path.join(sys.base_prefix, "pythonw.exe"), "editor.exe")
        work = f"import os; os.chdir({os.getcwd()!r})\\n" + wait.replace("lived", "saved")
        words = subprocess.list2cmdline(["-I", "-S", "-c", work])
        os.startfile(os.path.abspath("editor.exe"), arguments=words, cwd=sys.base_prefix)
    breakpoint()
    assert subprocess.check_output([python[0], "-S", "-c", "print(end='\\xeb')"], text=True) == "\\xeb"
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
ENDLESS = """
    import time

    with open("pid", "w") as file:
        file.write(str(pid))
    print("running", flush=True)
    while True:
        time.sleep(0.1)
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
    test = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    print(os.isatty(0), is_terminal(0))
    os.dup2(keys, 0)
    print(is_terminal(0))
    words = "run --json --no-record --port 0 game.py".split()
    command = [sys.executable, "-m", "hitstop.debugger_host", *words]
    host = subprocess.Popen(command, stdin=keys, stdout=subprocess.PIPE)
    kernel.SetConsoleCtrlHandler(None, True)
    type_in("continue\\r")
    print(hear("output")["text"][:3])
    type_in("\\3")
    print(hear("stopped")["reason"])
    type_in("print 6 * 7\\r")
    print(hear("result")["value"])
    os.read(test, 1)
    type_in("quit\\r")
    print(host.wait())
"""


def test_a_game_runs_as_in_a_plain_run_and_a_restart_ends_its_children_but_no_editor(start_host, tmp_path):
    game = write_game(tmp_path, PARENT + HANDLED)
    host = start_host("run", "--no-record", r".\game.py")
    host.go()
    first = psutil.Process(int(host.value("pid")))
    host.do("restart")
    wait_for_ends([first])

    host.go()
    second = psutil.Process(int(host.value("pid")))
    host.do("input Zoë 猫")
    assert host.go() == "exit"
    assert host.output().splitlines() == [str(game), str(tmp_path), "Zoë 猫", "x" * 200_000]
    assert host.all("exited")[-1]["code"] == host.quit() == 0xFFFFFFFE

    # Neither exception was a crash.
    assert host.logs() == ["started"]
    [log_file] = (tmp_path / "Saved").iterdir()
    assert "exception" not in log_file.read_text("utf-8") + host.output("stderr")

    # What it leaves behind at its own end runs on.
    (tmp_path / "go").touch()
    wait_for_ends([second])
    assert (tmp_path / "lived").exists()
    eventually((tmp_path / "saved").exists, "the editor, which outlived the restart, has saved")


def test_a_game_with_no_agent_prints_any_character_and_sees_no_variable_of_ours():
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    names = ["PYTHONIOENCODING", "PYTHONPATH", "HITSTOP_LENT_ENCODING"]
    encoding = agree_on_encoding(environment, [], has_agent=False)
    command = [sys.executable, "-c", f"import os; print('猫', *filter(os.getenv, {names}))"]
    assert subprocess.check_output(command, env=environment, encoding=encoding) == "猫\n"


def test_at_a_console_ctrl_c_pauses_and_quit_ends_all_and_nul_is_no_console(tmp_path):
    write_game(tmp_path, PARENT + ENDLESS)
    command = [sys.executable, "-u", write_game(tmp_path, AT_A_CONSOLE, "user.py")]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **streams, **OWN_CONSOLE) as user:
        for line in ("True False", "True", "run", "pause", "42"):
            with killed_if_late(user):
                assert user.stdout.readline() == f"{line}\n"
        child = psutil.Process(int((tmp_path / "pid").read_text()))
        assert user.communicate("", PATIENCE)[0] == "0\n"
    wait_for_ends([child])
