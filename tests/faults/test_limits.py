"""Past each limit comes a refusal that names it. The host's memory is capped, and a real game goes on."""

import socket
import struct
import sys

import msgpack
import psutil
import pytest

from hitstop.breakpoints.file import MAX_FILE_BYTES
from hitstop.debugger_host.backends import server
from hitstop.debugger_host.backends.server import MAX_GAMES, MAX_STRANGERS
from hitstop.protocol.codec import INT32, MAX_ITEMS, MAX_MESSAGE_BYTES
from hitstop.protocol.enet_transport import Opened, Transport
from hitstop.protocol.messages.output import Output
from hitstop.protocol.messages.session import Notice
from support.host import GAMES

MEMORY_CAP = 256 * 1024 * 1024  # on top of what it has at the start
NOTICE = INT32.pack(Notice.ID)
CLAIM = b"\xdd" + struct.pack(">I", MAX_ITEMS)  # the head of a list
EXCESSES = {
    "limit of 16 MiB": lambda: NOTICE + bytes(MAX_MESSAGE_BYTES),
    "nested more than 32 deep": lambda: NOTICE + b"\x91" * 1_000_000 + b"\x90",
    "limit of 500000 items": lambda: NOTICE + msgpack.packb([[{}] * 1000] * 4000),
    "exceeds max_array_len": lambda: NOTICE + msgpack.packb(["ab"] * 2_000_000),
    "not msgpack": lambda: NOTICE + CLAIM * 1000 + bytes(MAX_ITEMS),
}


@pytest.fixture
def host(run):
    host = run("core/calls.py", at="call")
    if sys.platform == "linux":
        process = psutil.Process(host.process.pid)
        process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + MEMORY_CAP,) * 2)
    yield host
    assert host.go("next") == "after_call"


@pytest.mark.parametrize("cause", EXCESSES)
def test_a_message_past_a_limit_is_refused(host, mock_game, cause):
    game = mock_game(host.port)
    game.send_bytes(EXCESSES[cause]())
    assert cause in host.wait_for("error")["message"]


def test_a_message_just_below_the_limit_arrives(host, mock_game):
    text = "x" * (MAX_MESSAGE_BYTES - 100)
    mock_game(host.port).send(Notice(text))
    assert host.wait_for("notice", where=lambda event: event["message"][:2] == "xx")["message"] == text


def test_a_flood_arrives_whole_and_in_order(host, mock_game):
    game = mock_game(host.port)
    for number in range(20_000):
        game.send(Output([("stdout", f"{number} ")]))
    host.wait_for("output", where=lambda event: event["text"] == "19999 ")
    assert host.output().split() == list(map(str, range(20_000)))


def test_a_game_past_the_limit_is_told_so_and_runs(host, mock_game):
    assert all(mock_game(host.port).link.has_host for _ in range(MAX_GAMES - 1))
    output, errors = host.start_game(GAMES / "core/calls.py").communicate()
    assert output.endswith("done\n") and "as many games as it takes" in errors
    assert f"limit of {MAX_GAMES} games" in host.wait_for("error")["message"]


def test_a_breakpoints_file_past_the_limit_is_left_alone(host):
    path = host.folder / "breakpoints.txt"
    with path.open("wb") as file:
        file.truncate(2 * MEMORY_CAP)
    assert f"limit of {MAX_FILE_BYTES // 1024} KiB" in host.wait_for("error")["message"]
    host.send("break update")
    assert "not saved" in host.wait_for("error")["message"]
    assert path.stat().st_size == 2 * MEMORY_CAP
    path.unlink()


def test_a_file_full_of_bad_lines_gives_only_the_first_complaints(host):
    for mark in "?!":
        (draft := host.folder / "draft").write_text(f"{mark}\n" * (MAX_FILE_BYTES // 8))
        draft.replace(host.folder / "breakpoints.txt")  # or the host might also read a part of it
        host.wait_for(
            "error",
            where=lambda event, mark=mark: (
                f"line 20: no line number or function in '{mark}'" in event["message"]
            ),
        )
    host.do("games")
    cuts = [each for each in host.all("error") if "more; `breakpoints` lists them" in each["message"]]
    assert (len(host.all("error")) - len(cuts), len(cuts)) == (40, 2)


def test_the_oldest_peer_without_the_key_makes_way(monkeypatch):
    monkeypatch.setattr(server, "STRANGER_SECONDS", float("inf"))
    listening = server.Server("127.0.0.1", 0, "k" * 32, None, print)
    strangers, there, calls = Transport("127.0.0.1", 0, 4 * MAX_STRANGERS), set(), []
    for _ in range(2 * MAX_STRANGERS):
        calls.append(strangers.connect("127.0.0.1", listening.port))
        while calls[-1] not in there or len(there) > MAX_STRANGERS:
            for event in strangers.poll(0.001):
                there.add(event.peer) if isinstance(event, Opened) else there.remove(event.peer)
    assert there == set(calls[MAX_STRANGERS:])
    strangers.close()
    listening.close()


def unanswered_calls(port, count):
    """As a suspended host finds them: the first datagram of a dial, from a game that has moved on."""
    with socket.socket(type=socket.SOCK_DGRAM) as tap:
        tap.bind(("127.0.0.1", 0))
        caller = Transport("127.0.0.1", 0, count)
        for _ in range(count):
            caller.connect("127.0.0.1", tap.getsockname()[1])
            caller.flush()
            tap.sendto(tap.recv(4096), ("127.0.0.1", port))
        caller.close()


def test_calls_that_nobody_completes_leave_room_for_a_game():
    host, game = Transport("127.0.0.1", 0, 8), Transport("127.0.0.1", 0, 1)
    unanswered_calls(host.port, 20)
    assert host.poll(1) == []
    game.connect("127.0.0.1", host.port)
    game.flush()
    host.poll(1)
    assert [type(event) for event in game.poll(1)] == [Opened]
    host.close()
    game.close()
