"""A game that has the key, and sends well-typed nonsense."""

import dataclasses
import json
import os
import random
import types
import typing
from enum import Enum

import pytest

from hitstop.protocol.messages.base import MESSAGE_TYPES, Done, Reply, Request
from hitstop.protocol.messages.control import Frame, SendCallstack, Thread
from hitstop.protocol.messages.inspection import Cancel, Evaluate
from hitstop.protocol.messages.live import Reload, SendLoaded
from hitstop.protocol.messages.logs import CrashFile, HudChanges, LogEntries
from hitstop.protocol.messages.session import Disconnect, Notice
from hitstop.protocol.messages.sources import SendSource

ODD = {
    int: [0, 0, 1, 1, 2, -1, -5, 2**31, 2**64 - 1, -(2**63)],
    float: [0.0, 1.0, 0.016, -1.0, 5e-324, 1e308, -1e308, float("inf"), float("nan")],
    str: ["", "a", "a.py", "info", "pause", "\0", "\n", "\ud800", "\x1b[2J", "%s{0}", "../", "x" * 3000],
    bytes: [b"", bytes(8), bytes(16), b"\xff" * 8, b"\xff" * 16, b"\x7f" * 16],
    bool: [False, True],
}
UNASKED = [
    kind for kind in MESSAGE_TYPES.values() if not issubclass(kind, Request) and kind is not Disconnect
]
REPLIES = [kind for kind in MESSAGE_TYPES.values() if issubclass(kind, Reply)]
LOOKS = [
    *("where full", "up", "down", "frame 1", "threads", "thread 1", "locals", "list", "list a.py:1", "games"),
    *("print x", "expand x", "breakpoints", "break a.py:1", "display x", "display", "fps", "entities"),
    *("minimap", "hud", "watch x.y", "watch", "unwatch", "reload", "rewind 1", "rewind"),
]


def odd(hint, chance, depth=0):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint)
        return hint(**{f.name: odd(hints[f.name], chance, depth + 1) for f in dataclasses.fields(hint)})
    if isinstance(hint, type) and issubclass(hint, Enum):
        return chance.choice(list(hint))
    if origin is types.UnionType:
        return chance.choice([None, odd(arguments[0], chance, depth)])
    if origin is tuple:
        return tuple(odd(each, chance, depth) for each in arguments)
    if origin in (list, dict):
        length = chance.randrange(3) if depth < 5 else 0
        rows = [[odd(each, chance, depth) for each in arguments] for _ in range(length)]
        return dict(rows) if origin is dict else [row[0] for row in rows]
    return chance.choice(ODD[hint])


def odd_answers():
    """The host takes the first reply, so find the kind that fits by its nearness in the table."""
    chances = {}  # one for each kind of request, so that the threads' order does not change the answers

    def answer(request):
        chance = chances.setdefault(request.ID, random.Random(request.ID))
        nearest = min(REPLIES, key=lambda kind: abs(kind.ID - request.ID + 0.9))
        return [odd(nearest, chance) if abs(nearest.ID - request.ID) <= 2 else Done()]

    return answer


def talk_nonsense(game, chance):
    for kind in chance.sample(UNASKED, len(UNASKED)):
        message = odd(kind, chance)
        if kind.ID != -111:  # which only has room for an int32
            game.send(message)


def test_no_message_faults_the_host_or_spoils_its_json(start_host, mock_game, monkeypatch):
    strict = json.JSONDecoder(parse_constant=pytest.fail)
    monkeypatch.setattr(json, "loads", lambda line: strict.decode(line.decode()))
    host, chance = start_host(), random.Random(1)
    game = mock_game(host.port, odd_answers(), pid=2**64 - 1, name="\x1b\ud800", root="\0")
    for turn in range(400):  # few stops are within range
        if turn >= 40 and len(host.all("stopped")) > 3 and host.logs():
            break
        talk_nonsense(game, chance)
        game.send(Notice(f"turn {turn}"))
        host.wait_for("notice", where=lambda event, turn=turn: event["message"] == f"turn {turn}")
        for command in LOOKS:
            host.send(command)
        host.do("games")
    assert len(host.all("stopped")) > 3 and host.logs() and host.quit() == 0


def test_nonsense_is_dropped_and_said_once(start_host, mock_game):
    host = start_host()
    game = mock_game(host.port)
    game.send(HudChanges([(1, [("far to the right", 2**31, "white", "key")])]))
    for origin in (7, -1, 0):
        game.send(LogEntries([("info", "ai", "a.py", 1, "")], [(origin, str(origin), 0, 0.0, "")]))
    assert host.wait_for("log")["message"] == "0"
    assert [event["message"] for event in host.all("error")] == [
        f"game 1 sent a {kind} with values out of range; such messages are dropped"
        for kind in ("HudChanges", "LogEntries")
    ]


def test_a_game_that_never_answers_cannot_keep_the_user(start_host, mock_game):
    host = start_host()
    game = mock_game(host.port)
    host.send("print x")
    game.wait_for(Evaluate)
    host.interrupt()
    game.wait_for(Cancel)
    host.interrupt()
    assert host.process.wait(host.patience) == 0


def test_a_game_that_claims_a_local_process_gets_no_file(start_host, mock_game, tmp_path):
    (project := tmp_path / "project").mkdir()
    (secret := tmp_path / "secret.py").write_text("password = 1\n")
    host = start_host(folder=project)
    names = [str(secret), "../secret.py", "a/" * 500_000 + "secret.py"]

    def answer(request):
        is_source = request.ID == SendSource.ID + 1
        return [SendSource(str(secret), "secret.py") if is_source else SendLoaded([(n, 0) for n in names])]

    game = mock_game(host.port, answer, pid=host.process.pid)
    game.send(SendCallstack(1, "pause", 0, [Thread(1, "main", [Frame(1, "f", str(secret), 1, script=1)])]))
    host.wait_for("stopped")
    assert "neither the game nor this folder" in host.error("list")
    assert "no file secret.py" in host.error("reload secret.py")
    heard = {type(game.heard.get()) for _ in range(game.heard.qsize())}
    assert not heard & {Reload, CrashFile}
    assert (os.listdir(project), secret.read_text()) == ([], "password = 1\n")
