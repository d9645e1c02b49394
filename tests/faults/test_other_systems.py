"""What differs on Windows, as far as it can be shown anywhere."""

import subprocess
import sys
import time

from hitstop.debugger_host.backends.launch import describe_end
from support.processes import python_of


def test_a_crash_status_is_named():
    assert describe_end(0xC0000005) == (0xC0000005, "crashed with status 0xC0000005")
    assert describe_end(0xC000013A) == (130, "was ended by Ctrl-C")
    assert describe_end(0xFFFFFFFF) == (0xFFFFFFFF, "")


def test_a_suspension_is_noticed_with_no_signal_to_tell_of_it():
    program = (
        "import threading\n"
        "from hitstop.debugger_host.backends.suspension import wait_for_suspension\n"
        "class Over(threading.Event):\n"
        "    def wait(self, seconds): print('beat', flush=True); super().wait(seconds)\n"
        "wait_for_suspension(Over(), lambda: print('suspended'))\n"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, text=True) as host:
        try:
            assert [host.stdout.readline() for _ in range(2)] == ["beat\n"] * 2
            (python := python_of(host)).suspend()
            time.sleep(2.2)  # the length of the suspension
            python.resume()
            assert host.communicate(timeout=60)[0].endswith("suspended\n")
        finally:
            host.kill()


def test_what_a_game_prints_is_read_in_the_encoding_that_it_writes(start_host, tmp_path):
    (tmp_path / "game.py").write_text("print('Zoë €', end='')", "utf-8")
    host = start_host("run", "game.py", env={"PYTHONIOENCODING": "cp1252:strict"})
    assert (host.go(), host.output()) == ("exit", "Zoë €")


def test_a_child_is_heard_of_where_the_system_lists_none():
    program = (
        "import subprocess, sys\n"
        "from hitstop.game_agent.features.children.running import Patcher, _hear_of_children\n"
        "has_child = _hear_of_children(Patcher())\n"
        "print(has_child(), subprocess.call([sys.executable, '-Sc', '']), has_child())\n"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False 0 True\n"
