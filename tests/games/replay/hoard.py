"""Works at every tick, with much that a fork must not share. Arguments name what it has for a while."""

import mmap
import os
import random
import select
import signal
import socket
import sqlite3
import sys
import tempfile
import threading
from pathlib import Path

from hitstop.game_agent import tick


def thread():
    done = threading.Event()
    (worker := threading.Thread(target=done.wait)).start()
    return lambda: (done.set(), worker.join())


def database():
    connection = sqlite3.connect("scores.db")
    connection.execute("create table scores (points)")
    return connection.close


def memory():
    return mmap.mmap(-1, 64).close


heard = []
os.register_at_fork(before=lambda: heard.append("fork"), after_in_child=lambda: heard.append("child"))
signal.signal(signal.SIGCHLD, lambda *_: heard.append("signal"))
Path("level").write_bytes(bytes(range(256)))
level, asset = os.open("level", os.O_RDONLY), open(sys.executable, "rb", buffering=0)
twin, diary, nameless = os.dup(level), open("diary", "a+"), tempfile.TemporaryFile(buffering=0)
pipe, pair, poller, scores = os.pipe(), socket.socketpair(), select.epoll(), sqlite3.connect(":memory:")
scores.execute("create table scores (points)")
spells = {10 + 20 * number: globals()[name] for number, name in enumerate(sys.argv[2:])}
seen, end = [], None
for frame in range(int(sys.argv[1])):
    if frame in spells:
        end = spells[frame]()
    elif frame - 10 in spells:
        end()
    sum(range(300_000))
    print(frame, end="", file=diary, flush=True)
    nameless.write(b"%d" % frame)
    scores.execute("insert into scores values (?)", [random.random()])
    seen = [
        *(os.read(level, 1), os.read(twin, 1), asset.read(2)),
        *(diary.seek(0), diary.read(), nameless.seek(0), nameless.read()),
        *(os.get_blocking(each) for each in (pipe[0], pair[0].fileno())),
        *scores.execute("select sum(points) from scores").fetchone(),
        *(random.random(), heard),
    ]
    for each in (pipe[0], pair[0].fileno()):
        os.set_blocking(each, frame % 3 == 0)
    tick()
