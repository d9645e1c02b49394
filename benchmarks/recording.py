"""What recording costs the live game, beside Retrace and py-tt-debug.

Frame time: a game runs plain, under a host with `--no-record`, under one that records, and plain again. A
figure is the median over the rounds of a run's mean frame time over that of the two plain runs. Each
recording has to be whole, and the first of each game has to replay exactly.

The peers run games/swarm.py in an environment of their own, since Retrace has no build past Python 3.12:
`--peers` names one in which `retracesoftware` and `py-tt-debug` are installed.

Memory: the game's, after 6 minutes' worth of ticks and after an hour's. For the size of an hour and the speed
of a replay, see `exactness`.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from hitstop.recording.reader import open_recording

from . import runners
from .dap import spread
from .frame_time import GAMES, SWARM, screen
from .runners import HITSTOP, Run

TARGETS = {
    "swarm": 1.03,
    "swarm, clocks": None,  # 100 readings a tick
    "swarm, all clocks": None,  # one for each of the 2,000 birds
    "swarm, locks": None,  # a tick takes a lock 200 times, and sends 20 jobs through a worker's two queues
    "pygame": 1.05,
    "pygame, sets": 1.05,
    "arcade": 1.05,
}
FILE = "run.hitstop"


def debugged(run: Run, argv: list[str], *options: str) -> list[dict]:
    command = [*HITSTOP, "run", "--json", "--port", "0", *options, *argv]
    done = subprocess.run(command, input="continue", capture_output=True, text=True, **run.popen)
    return [json.loads(line) for line in done.stdout.splitlines()]


def recorded(run: Run, *, verifies: bool) -> tuple[float, float]:
    """The seconds and the bytes of a tick."""
    debugged(run, run.argv, "--record", FILE)
    recording = open_recording(run.folder / FILE)
    recording.close()
    assert recording.notes["end"] == [""], recording.notes["end"]
    if verifies:
        subprocess.run(
            [*HITSTOP, "replay", "--verify", FILE], check=True, stdout=subprocess.DEVNULL, **run.popen
        )
    return run.take_result(), recording.size_of_entries / recording.ticks


def compare(run: Run, rounds: int) -> str:
    unrecorded, with_recording, before = [], [], runners.plain(run)
    for number in range(rounds):
        debugged(run, run.argv, "--no-record")
        without = run.take_result()
        seconds, size = recorded(run, verifies=number == 0)
        plain = statistics.mean([before, before := runners.plain(run)])
        unrecorded.append(without / plain)
        with_recording.append(seconds / plain)
    ratios = f"unrecorded {spread(unrecorded, 2)}; recorded {spread(with_recording, 2)}"
    return f"{plain * 1000:.2f} ms plain; {ratios}; {size:,.0f} bytes a tick"


def show_peers(folder: Path, environment: Path, rounds: int) -> None:
    def seconds(run: Run, program: str, *arguments: str) -> float:
        subprocess.run(
            [environment / "bin" / program, *arguments], check=True, capture_output=True, **run.popen
        )
        return run.take_result()

    run = Run(folder, SWARM, 400)
    retrace = [
        seconds(run, "retracepython", "--recording", "run.retrace", *run.argv)
        / seconds(run, "python", *run.argv)
        for _ in range(rounds)
    ]
    print(f"Retrace, swarm: {spread(retrace, 2)}", flush=True)
    short = replace(run, ticks=4)
    pyttd = seconds(short, "pyttd", "record", "--db-path", "run.db", str(SWARM), "--args", *short.argv[1:])
    print(f"py-tt-debug, swarm, one run of 4 ticks: {pyttd / seconds(run, 'python', *run.argv):,.0f}")


def show_memory(folder: Path) -> None:
    events = debugged(Run(folder, SWARM, 0), [str(GAMES / "long_run.py")], "--record", FILE)
    printed = "".join(event["text"] for event in events if event["event"] == "output").splitlines()
    early, late = (float(line.split()[1]) for line in printed if line.startswith("memory"))
    size = (folder / FILE).stat().st_size / 1e6
    print(f"an hour's ticks: memory from {early:.1f} to {late:.1f} MiB; {size:.1f} MB written")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="the cases whose name holds this")
    parser.add_argument("--peers", type=Path, metavar="VENV")
    options = parser.parse_args()
    print(f"Python {sys.version.split()[0]}, {options.rounds} rounds")
    with tempfile.TemporaryDirectory() as name, screen() as display:
        folder = Path(name).resolve()
        for kind, target in TARGETS.items():
            if options.only in kind:
                run = Run(folder, GAMES / "recorded.py", 1, [kind], env={"DISPLAY": display})
                print(f"{kind:<18} target {target}  {compare(run, options.rounds)}", flush=True)
        if options.only in "memory":
            show_memory(folder)
        if options.peers:
            show_peers(folder, options.peers, options.rounds)


if __name__ == "__main__":
    main()
