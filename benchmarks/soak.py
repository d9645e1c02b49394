"""Whether memory stays flat through a long playtest: `python -m benchmarks.soak [MINUTES]`, 30 by default.

A real `hitstop run --json` records a game that logs, prints and writes to the hud at 30 ticks a second, with
three displays on. Every two seconds a breakpoint is set, the game stops there, is looked at and stepped, the
breakpoint is deleted, and the game runs on until it is paused. Every thirtieth time the user goes back: a
step, a `why`, and a `goto` to anywhere in the run. It needs Linux.

Memory is a process's share of its anonymous and shared pages, in RAM or in swap. So nothing that the system
reclaims can hide a leak. "replays" is every other process below the host. The trend is the least-squares
slope after the first fifth of the run, in which the bounded histories fill.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import linear_regression
from time import monotonic

import psutil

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
    time.sleep(1 / 30)
    tick()
"""
DISPLAYS = ("turn", "bodies[0].born", "str(turn) * 3")
UNRECLAIMABLE = ("Pss_Anon:", "Pss_Shmem:", "SwapPss:")
TARGETS = {
    "host, MiB": "under 2 an hour",
    "game, MiB": "under 2 an hour",
    "replays, MiB": "at most 512",
}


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
        self.tick = self.trips = self.recorded_bytes = 0

    def give(self, *commands: str) -> None:
        """Returns once the last, which must be `sleep`, has answered."""
        self.host.stdin.write("".join(f"{command}\n" for command in commands).encode())
        self.host.stdin.flush()
        for event in map(json.loads, self.host.stdout):
            kind = event["event"]
            if kind in ("error", "exited", "diverged"):
                raise SystemExit(f"the soak failed: {event}")
            if kind == "joined":
                self.game_pid = event["pid"]
            elif kind in self.counts:
                self.counts[kind] += 1
                self.tick = event["tick"]
            elif event.get("command") == "record":
                self.recorded_bytes = event["bytes"]
            elif event.get("command") == "sleep":
                return
        raise SystemExit("the soak failed: the host has ended")

    def play_a_round(self, number: int) -> None:
        look = ("where", "print bodies", "print turn", "next", "print newest", "display")
        self.give(f"break update if turn > {number}", "continue", *look, "sleep 0")
        self.give("delete update", "continue &", "sleep 1.9")
        self.give("pause", "record", "sleep 0")

    def go_back(self) -> None:
        present, anywhere = self.tick, random.Random(self.trips).randrange(self.tick)
        self.give("reverse-next", "why turn", f"goto {anywhere}", "print turn", "present", "sleep 0")
        self.tick, self.trips = present, self.trips + 1

    def figures(self) -> dict[str, float]:
        host, game = psutil.Process(self.host.pid), psutil.Process(self.game_pid)
        replays = [each for each in host.children(recursive=True) if each != game]
        return {
            "host, MiB": mebibytes(host),
            "game, MiB": mebibytes(game),
            "replays, MiB": sum(map(mebibytes, replays)),
            "replays, processes": len(replays),
            "host and game, open files": host.num_fds() + game.num_fds(),
            "recording, MiB": self.recorded_bytes / 2**20,
        }


def mebibytes(process: psutil.Process) -> float:
    with suppress(OSError):  # a replay may have just ended
        rows = Path(f"/proc/{process.pid}/smaps_rollup").read_text().splitlines()
        return sum(int(row.split()[1]) for row in rows if row.startswith(UNRECLAIMABLE)) / 1024
    return 0


def report(what: str, minutes: list[float], sizes: list[float]) -> None:
    settled = len(sizes) // 5
    slope = linear_regression(minutes[settled:], sizes[settled:]).slope
    fifths = "".join(f"{sizes[(len(sizes) - 1) * fifth // 5]:7.1f}" for fifth in range(6))
    target = f"   target: {TARGETS[what]}" if what in TARGETS else ""
    print(f"{what:<26}{fifths} by fifths; most {max(sizes):5.1f}; trend {slope * 60:+7.2f} an hour{target}")


def main() -> None:
    length = float(sys.argv[1]) if len(sys.argv) > 1 else 30
    minutes: list[float] = []
    series: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        session = Session(folder)
        with session.host:  # the end of its input ends it, and the game
            session.give(*(f"display {each}" for each in DISPLAYS), "sleep 0")
            start = monotonic()
            while (now := (monotonic() - start) / 60) < length:
                session.play_a_round(len(minutes))
                minutes.append(now)
                for what, figure in session.figures().items():
                    series[what].append(figure)
                if len(minutes) % 30 == 0:
                    session.go_back()
            session.host.communicate()
    stops, logs = session.counts.values()
    counts = f"{session.tick:,} ticks, {stops:,} stops, {logs:,} log entries, {session.trips} trips back"
    print(f"{length:g} minutes: {counts}")
    for what, each in series.items():
        report(what, minutes, each)


if __name__ == "__main__":
    main()
