"""A game that the host started runs on while the host is suspended, however much it prints."""

import os
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from hitstop.debugger_host.backends import standby_reader
from hitstop.debugger_host.backends.standby_reader import KEPT_BYTES
from support.host import PATIENCE
from support.screen import eventually

pytestmark = pytest.mark.posix("sends SIGSTOP")

# It prints as many numbered lines as the test asks for, and says when it has.
GAME = """
import os, socket, subprocess, sys

WRITERS = {
    "print": lambda text: print(text, end=""),
    "native": lambda text: os.write(2, text.encode()),
    "child": lambda text: subprocess.run(["cat"], input=text.encode()),
}
test = socket.create_connection(("127.0.0.1", int(sys.argv[2])))
for order in test.makefile():
    WRITERS[sys.argv[1]](f"{order.strip()} lines\\n" + "".join(f"{n:09}\\n" for n in range(int(order))))
    test.sendall(b".")
breakpoint()
"""


def printed(count):
    return f"{count} lines\n" + "".join(f"{n:09}\n" for n in range(count))


@pytest.fixture
def start(start_host, tmp_path):
    """Gives the host, and a socket to its running game."""
    (tmp_path / "game.py").write_text(GAME)
    opened = []

    def start(writer):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(PATIENCE)
            host = start_host("run", "game.py", writer, listener.getsockname()[1])
            host.send("continue")
            game = listener.accept()[0]
        game.settimeout(PATIENCE)
        opened.append((host, game))
        return host, game

    yield start
    for host, game in opened:
        host.process.send_signal(signal.SIGCONT)
        game.close()


def standby_of(host):
    pid = host.seen("joined")["pid"]
    [standby] = [each for each in psutil.Process(host.process.pid).children() if each.pid != pid]
    return standby


def print_while_suspended(host, game, count):
    host.process.send_signal(signal.SIGSTOP)
    os.waitpid(host.process.pid, os.WUNTRACED)
    game.sendall(b"%d\n" % count)
    assert game.recv(1) == b"."
    host.process.send_signal(signal.SIGCONT)


@pytest.mark.parametrize(
    ("writer", "stream"), [("print", "stdout"), ("native", "stderr"), ("child", "stdout")]
)
def test_what_it_printed_comes_whole_and_before_the_next_stop(start, writer, stream):
    host, game = start(writer)
    print_while_suspended(host, game, 50_000)
    host.wait_for_output(printed(50_000), stream)
    print_while_suspended(host, game, 30_000)
    game.close()
    host.wait_for("stopped")
    assert host.output(stream) == printed(50_000) + printed(30_000)
    assert not [each for each in host.all("notice") if "dropped" in each["message"]]


def test_past_the_limit_the_oldest_is_dropped_and_counted(start):
    host, game = start("print")
    print_while_suspended(host, game, 500_000)
    game.close()
    host.wait_for("stopped")
    notice = host.seen("notice", where=lambda each: "dropped" in each["message"])
    dropped = re.fullmatch(r"dropped ([\d,]+) bytes that the game wrote to stdout .*", notice["message"])
    assert host.output() == printed(500_000)[int(dropped[1].replace(",", "")) :]
    assert KEPT_BYTES <= len(host.output()) < 2 * KEPT_BYTES


def test_a_host_that_is_only_late_loses_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(standby_reader, "_SECONDS_BEFORE_A_LOSS", PATIENCE)
    (tmp_path / "flood").write_bytes(bytes(3 * KEPT_BYTES))
    host, pieces = socket.socketpair()
    with host, pieces, (tmp_path / "flood").open("rb") as flood, ThreadPoolExecutor() as threads:
        reader = standby_reader._Reader(-1, pieces.fileno(), flood.fileno())
        keeping = threads.submit(reader._keep_until_asked)
        try:
            eventually(lambda: len(reader._kept[flood.fileno()]) == KEPT_BYTES, "it keeps all that it may")
        finally:
            host.sendall(b"?")
        keeping.result()
        assert flood.tell() == KEPT_BYTES


@pytest.mark.parametrize("ending", ["SIGTERM", "SIGKILL"])
def test_no_process_of_the_hosts_outlives_it(start, ending):
    host, game = start("print")
    print_while_suspended(host, game, 50_000)
    standby, process = standby_of(host), psutil.Process(host.seen("joined")["pid"])
    host.process.send_signal(getattr(signal, ending))
    host.process.wait(PATIENCE)
    with suppress(psutil.NoSuchProcess):
        while standby.status() != psutil.STATUS_ZOMBIE:  # in a container, nobody may reap it
            psutil.wait_procs([standby], timeout=0.01)
    with suppress(psutil.NoSuchProcess):
        process.kill()  # a killed host leaves its game running


def test_output_goes_on_if_the_standby_is_killed(start):
    host, game = start("print")
    standby_of(host).kill()
    assert "do not suspend the host" in host.wait_for("notice")["message"]
    game.sendall(b"3\n")
    host.wait_for_output(printed(3))
