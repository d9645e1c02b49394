"""Whether memory stays flat through a long playtest: `python -m benchmarks.soak [MINUTES]`, 30 by default.

A real `hitstop run --json` debugs a game that logs, prints and writes to the hud at 60 ticks a second, with
three displays on. Every second a breakpoint is set, the game stops there, is looked at and stepped, the
breakpoint is deleted, and the game runs on until it is paused. Then each side's resident memory is read. The
trend is the least-squares slope after the first fifth of the run, in which the bounded histories fill.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import linear_regression
from time import monotonic

import psutil

MIB = 1024 * 1024
GAME = """
import time
from hitstop.game_agent import hud, log, tick

physics = log("physics")

class Body:
    def __init__(self, turn):
        self.born, self.trail = turn, [turn] * 20

def update(turn):
    bodies[turn % len(bodies)] = newest = Body(turn)
    physics.info("body %d is born", turn)
    hud("turn", turn)
    hud(f"body {turn}", "is new", ticks=30)
    if turn % 20 == 0:
        physics.warn(f"turn {turn} was odd")
        print("turn", turn, flush=True)

bodies = [Body(0) for _ in range(200)]
turn = 0
while True:
    update(turn := turn + 1)
    time.sleep(1 / 60)
    tick()
"""
DISPLAYS = ("turn", "bodies[0].born", "str(turn) * 3")


class Session:
    def __init__(self, folder: str) -> None:
        Path(folder, "game.py").write_text(GAME)
        self.host = subprocess.Popen(
            [sys.executable, "-m", "hitstop.debugger_host", "run", "--json", "--port", "0", "game.py"],
            cwd=folder,
            env=os.environ | {"HITSTOP_KEY": os.urandom(20).hex()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.counts = {"stopped": 0, "log": 0}
        self.tick = 0

    def give(self, *commands: str) -> None:
        """Returns once the last, which must be `sleep`, has answered."""
        self.host.stdin.write("".join(f"{command}\n" for command in commands).encode())
        self.host.stdin.flush()
        for event in map(json.loads, self.host.stdout):
            kind = event["event"]
            if kind in ("error", "exited"):
                raise SystemExit(f"the soak failed: {event}")
            if kind == "joined":
                self.game_pid = event["pid"]
            elif kind in self.counts:
                self.counts[kind] += 1
                self.tick = event["tick"]
            elif event.get("command") == "sleep":
                return
        raise SystemExit("the soak failed: the host has ended")

    def play_a_second(self, number: int) -> None:
        look = ("where", "print bodies", "print turn", "next", "print newest", "display")
        self.give(f"break update if turn > {number}", "continue", *look, "sleep 0")
        self.give("delete update", "continue &", "sleep 0.9")
        self.give("pause", "sleep 0")


def report(side: str, minutes: list[float], sizes: list[float]) -> None:
    settled = len(sizes) // 5
    slope = linear_regression(minutes[settled:], sizes[settled:]).slope
    fifths = " ".join(f"{sizes[(len(sizes) - 1) * fifth // 5]:.1f}" for fifth in range(6))
    print(f"{side}: {fifths} MiB by fifths; trend {slope * 60:+.2f} MiB an hour   target: under 2")


def main() -> None:
    length = float(sys.argv[1]) if len(sys.argv) > 1 else 30
    minutes: list[float] = []
    sizes: dict[str, list[float]] = {"host": [], "game": []}
    with tempfile.TemporaryDirectory() as folder:
        session = Session(folder)
        with session.host:  # the end of its input ends it, and the game
            session.give(*(f"display {each}" for each in DISPLAYS), "sleep 0")
            sides = {"host": psutil.Process(session.host.pid), "game": psutil.Process(session.game_pid)}
            start = monotonic()
            while (now := (monotonic() - start) / 60) < length:
                session.play_a_second(len(minutes))
                minutes.append(now)
                for side, process in sides.items():
                    sizes[side].append(process.memory_info().rss / MIB)
            session.host.communicate()
    stops, logs = session.counts.values()
    print(f"{length:g} minutes: {session.tick:,} ticks, {stops:,} stops, {logs:,} log entries")
    for side, each in sizes.items():
        report(side, minutes, each)


if __name__ == "__main__":
    main()
