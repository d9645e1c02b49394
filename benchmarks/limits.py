"""Whether time and memory grow faster than the job: `python -m benchmarks.limits [FIRST WORD...]`.

Each job is done at a usual size and at ten times that. Time is this process's CPU time, the least of three
interleaved rounds. A round does the usual job ten times, or that would seldom meet a full collection, which
the large one always does. Memory is the peak that `tracemalloc` sees in one more run.

Games and peers are real ENet
connections to the real server; of the games' time only the server's thread counts.
The figures are the large job's over the usual one's. `growth` has the jobs with a recorded game.
"""

import os
import sys
import tempfile
import threading
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from time import process_time, thread_time

from hitstop.debugger_host.backends.server import Server
from hitstop.debugger_host.dap import framing
from hitstop.debugger_host.features.timeline import Stretch, Timeline
from hitstop.debugger_host.model.breakpoint_store import BreakpointStore
from hitstop.game_agent.runtime.link import GameLink
from hitstop.protocol.enet_transport import Opened, Transport
from hitstop.protocol.link import Link
from hitstop.protocol.messages.base import Message
from hitstop.protocol.messages.inspection import SendTable, Variable
from hitstop.protocol.messages.session import GameInfo, Notice

KEY = os.urandom(20).hex()


def carry(message: Message) -> None:
    sender, receiver = Link(), Link()
    sender.send(message)
    while not sender.is_drained:
        for one, other in ((sender, receiver), (receiver, sender)):
            for piece in one.outgoing():
                other.receive(piece)


def long_message(size: int) -> None:
    carry(Notice("x" * size))


def wide_message(size: int) -> None:
    carry(SendTable([Variable(f"item {number}", "1", "int") for number in range(size)], size))


def deep_message(size: int) -> None:
    row = Variable("leaf")
    for _ in range(size):
        row = Variable("node", children=[row])
    carry(SendTable([row] * 200, 200))


def breakpoints_file(size: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "breakpoints.txt")
        path.write_text("".join(f"foes/boss.py:{line + 1} if hp < {line}\nbad:\n" for line in range(size)))
        store = BreakpointStore(path, lambda: None, lambda _: None)
        store.refresh()
        store.set_enabled(store.entries, False)
        store.remove(store.entries)


def dap_message(size: int) -> None:
    data, decoder = framing.encode({"breakpoints": [{"line": 1}] * size}), framing.Decoder()
    for start in range(0, len(data), 4096):
        decoder.feed(data[start : start + 4096])


def timeline(size: int) -> None:
    run = Timeline()
    for tick in range(size):
        run.add(tick, Stretch(stop=tick))
    for column in range(100):
        run.between(size * column // 100, size * (column + 1) // 100)


class Listener:
    """Owns a server, or a game's link. It counts messages, and lets all else pass."""

    def __init__(self) -> None:
        self.arrived = threading.Semaphore(0)

    def describe_game(self) -> GameInfo:
        return GameInfo("game", 0, "3", "settrace")

    def on_message(self, *_: object) -> None:
        self.arrived.release()

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *_: None


def games(size: int) -> float:
    def post(call: Callable[[], None]) -> None:
        nonlocal spent
        spent = thread_time()
        call()

    listener, spent = Listener(), 0.0
    server = Server("127.0.0.1", 0, KEY, listener, post)
    links = [GameLink("127.0.0.1", server.port, KEY) for _ in range(size)]
    for link in links:
        link.start(listener)
        link.answered.wait()
    for link in links * 50:  # one at a time, or the threads' luck decides how many share a wake-up
        link.send(Notice("a line of a log"))
        listener.arrived.acquire()
    for link in links:
        link.close(None)
    for link in links:
        link.wait_closed()
    server.close()
    return spent


def strangers(size: int) -> None:
    server = Server("127.0.0.1", 0, KEY, Listener(), lambda call: call())
    caller = Transport("127.0.0.1", 0, 64)
    for _ in range(size):
        caller.connect("127.0.0.1", server.port)
        caller.flush()
        while not any(isinstance(event, Opened) for event in caller.poll(0.1)):
            pass
    caller.close()
    server.close()


JOBS = [
    ("bytes in a message", long_message, 100_000),
    ("bytes in a message", long_message, 1_000_000),
    ("variables in a message", wide_message, 5_000),
    ("levels of variables", deep_message, 1),
    ("breakpoints in the file", breakpoints_file, 500),
    ("breakpoints in a DAP message", dap_message, 20_000),
    ("ticks in the timeline", timeline, 10_000),
    ("games", games, 3),
    ("peers without the key", strangers, 16),
]


def seconds(job: Callable[[int], float | None], size: int) -> float:
    start = process_time()
    return job(size) or process_time() - start


def peak(job: Callable[[int], float | None], size: int) -> int:
    tracemalloc.start()
    job(size)
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most


def main() -> None:
    for what, job, size in JOBS:
        if sys.argv[1:] and what.split()[0] not in sys.argv:
            continue
        rounds = [(mean(seconds(job, size) for _ in range(10)), seconds(job, 10 * size)) for _ in range(3)]
        usual, large = map(min, zip(*rounds, strict=True))
        less, more = peak(job, size), peak(job, 10 * size)
        time = f"time ×{large / usual:4.1f} ({large * 1000:5.0f} ms)"
        memory = f"memory ×{more / less:4.1f} ({more / 2**20:4.1f} MiB)"
        print(f"{f'{size:,} to {10 * size:,} {what}':<48}{time}  {memory}   target: about ×10 or less")


if __name__ == "__main__":
    main()
