"""How fast the past is, in ten minutes of pygame's `aliens`, with forks and without. It needs Linux.

The ten minutes are the game's 24,000 ticks, played without its waits; see games/long_aliens.py. The follower
then gets the time to catch up, which at the game's own pace it never needs. A time is from the command to
its answer, in line mode. Memory is the sum of the PSS of the spawner and all that it has started.

`heavy` is the same in three minutes of Debian's `funnyboat`, if that is installed. Its ticks cost far more.
`behind` does not wait for the follower. In `thread` the game has an idle thread, which rules checkpoints out.
Frame time is the mean with no frame cap, so the follower has a core's worth to do.
"""

import argparse
import importlib.util
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from .runners import environment

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.host import Host

PACED_SECONDS = 12  # a follower starts after ten
PARTS = ("forks", "heavy", "hour", "behind", "thread", "no-forks", "no-forks-questions", "frames")


class Game(NamedTuple):
    script: str  # in games/
    source: Path  # the folder with its code and its data
    rate: int  # ticks a second
    values: tuple[str, ...]  # to ask `why` about. The first is a score, for `history` too.


EXAMPLES = Path(importlib.util.find_spec("pygame").origin).parent / "examples"
ALIENS = Game("long_aliens.py", EXAMPLES, 40, ("SCORE", "player.rect", "alienreload"))
FUNNYBOAT = Game(
    "long_funnyboat.py",
    Path("/usr/share/games/funnyboat"),
    30,
    ("self.score.score", "self.player.rect", "self.cannonballs"),
)


@contextmanager
def copy_of(game: Game) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve() / "game"
        shutil.copytree(game.source, folder, ignore=shutil.ignore_patterns("__*"))
        shutil.copy(Path(__file__).parent / "games" / game.script, folder)
        yield folder


def start(game: Game, folder: Path, *arguments: object, **env: str) -> Host:
    words = ["run", "--json", "--port", "0", game.script, *map(str, arguments)]
    host = Host(words, folder, environment(folder) | env)
    host.patience = 600
    return host


def replays(host: Host) -> list[psutil.Process]:
    found = []
    for process in psutil.Process(host.process.pid).children(recursive=True):
        with suppress(psutil.Error):
            found += [process] * ("+replayfile" in process.cmdline())
    return found


def total(host: Host, figure) -> float:
    figures = []
    for process in replays(host):
        with suppress(psutil.Error):
            figures.append(figure(process))
    return sum(figures)


def megabytes(host: Host) -> float:
    return total(host, lambda process: process.memory_full_info().pss) / 2**20


def settle(host: Host) -> None:
    """Until no replay has work to do."""
    worked = [-1.0, total(host, lambda process: sum(process.cpu_times()[:2]))]
    while abs(worked[-1] - worked[-2]) > 0.05:
        time.sleep(1)
        worked.append(total(host, lambda process: sum(process.cpu_times()[:2])))


def seconds_for(host: Host, command: str, answer: str = "stopped") -> float:
    began = time.perf_counter()
    host.send(command)
    event = host.wait_for(answer, "error")
    assert event["event"] == answer and event.get("reason") != "diverged", event
    return time.perf_counter() - began


def show(what: str, target: float, times: list[float]) -> None:
    figures = f"{times[0]:.3f} s"
    if len(times) > 1:
        figures = f"median {statistics.median(times):.3f} s, worst {max(times):.3f} s of {len(times)}"
    print(f"  {what:<34} target {target:g} s  {figures}", flush=True)


def play(host: Host, ticks: int, *, waits: bool) -> float:
    """Returns the most megabytes that were seen meanwhile."""
    seen, is_over = [], threading.Event()

    def watch() -> None:
        while not is_over.wait(2):
            seen.append(megabytes(host))

    (watcher := threading.Thread(target=watch)).start()
    try:
        seconds_for(host, f"tick {ticks}")
        if waits:
            settle(host)
    finally:
        is_over.set()
        watcher.join()
    return max([*seen, megabytes(host)])


def go_back(host: Host, ticks: int, moves: int) -> list[float]:
    """Returns the megabytes after each `goto`."""
    chance, gotos, first_steps, steps, memory = random.Random(1), [], [], [], []
    show("the first step back, from live", 0.1, [seconds_for(host, "reverse-next")])
    for _ in range(moves):
        gotos.append(seconds_for(host, f"goto {(tick := chance.randrange(ticks))}"))
        assert host.stop["tick"] == tick
        first_steps.append(seconds_for(host, "reverse-next"))
        steps += [seconds_for(host, each) for each in ("reverse-step", "reverse-next")]
        memory.append(megabytes(host))
    show("goto", 0.3, gotos)
    show("the first step back after that", 0.1, first_steps)
    show("two more, at once", 0.1, steps)
    return memory


def ask_questions(host: Host, game: Game, ticks: int, whys: tuple[str, ...]) -> None:
    show("why, ten seconds back", 1, [seconds_for(host, "why MARK")])
    assert 9 * game.rate < ticks - host.stop["tick"] < 11 * game.rate, host.stop
    for value in whys:
        seconds_for(host, "present")
        for command in (f"why {value}", "why"):  # the second goes to the write before
            seconds = seconds_for(host, command)
            show(f"{command}, to tick {host.stop['tick'] - ticks}", 1, [seconds])
    seconds_for(host, "present")
    whole_run = [seconds_for(host, f"history {game.values[0]}", "result")]
    assert len(host.events[-1]["values"]) > 1
    show("history of the whole run", ticks / game.rate / 20, whole_run)


def show_memory(host: Host, seen: list[float]) -> None:
    figures = f"worst {max(seen):.0f} MB; {len(replays(host))} processes at the end"
    print(f"  {'memory':<34} target 512 MB  {figures}", flush=True)


def show_past(game: Game, minutes: float, moves: int, part: str, *, asks: bool = False) -> None:
    ticks, forks = int(minutes * 60 * game.rate), "off" if part.startswith("no-forks") else "on"
    print(f"{part}: {minutes:g} minutes of {game.script}", flush=True)
    arguments = "record", PACED_SECONDS * game.rate if forks == "on" else 0, ticks - 10 * game.rate, part
    with copy_of(game) as folder, closing(start(game, folder, *arguments, HITSTOP_FORKS=forks)) as host:
        memory = [play(host, ticks, waits=part != "behind")]
        for _ in range(3):
            seconds_for(host, "next")
        if moves:
            memory += go_back(host, ticks, moves)
            if part in ("thread", "no-forks"):
                settle(host)
                show("a step back, after a rest", 0.1, [seconds_for(host, "reverse-next")])
            seconds_for(host, "present")
        if asks:
            ask_questions(host, game, ticks, game.values if forks == "on" else ())
        show_memory(host, [*memory, megabytes(host)])


def show_frames(folder: Path, rounds: int, seconds: float) -> None:
    result = folder / "result"

    def plain() -> float:
        command = [sys.executable, ALIENS.script, "time", result, "1", str(seconds)]
        subprocess.run(command, cwd=folder, env=environment(folder), check=True, capture_output=True)
        return float(result.read_text())

    def debugged(follow: str) -> float:
        warm = PACED_SECONDS if follow == "on" else 1
        with closing(start(ALIENS, folder, "time", result, warm, seconds, HITSTOP_FOLLOW=follow)) as host:
            seconds_for(host, "continue", "exited")
            assert (len(replays(host)) > 2) == (follow == "on")
        return float(result.read_text())

    ratios, before = {"on": [], "off": []}, plain()
    for _ in range(rounds):
        times = {follow: debugged(follow) for follow in ratios}
        base = statistics.mean([before, before := plain()])
        for follow, each in times.items():
            ratios[follow].append(each / base)
    print(f"frame time over a plain run's {base * 1000:.2f} ms, target 1.05")
    for follow, name in (("on", "followed"), ("off", "not followed, as without forks")):
        median, worst = statistics.median(ratios[follow]), max(ratios[follow])
        print(f"  {name:<34} median {median:.3f}, worst {worst:.3f} of {rounds}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--short", action="store_true", help="one minute of the game, and no hour")
    parser.add_argument("--only", choices=PARTS)
    options = parser.parse_args()
    parts = [options.only] if options.only else [it for it in PARTS if it != "hour" or not options.short]
    minutes = 1 if options.short else 10
    print(f"Python {sys.version.split()[0]}")
    if "forks" in parts:
        show_past(ALIENS, minutes, 8 if options.short else 30, "forks", asks=True)
    if "heavy" in parts and FUNNYBOAT.source.exists():
        show_past(FUNNYBOAT, min(minutes, 3), 4 if options.short else 15, "heavy", asks=True)
    elif "heavy" in parts:
        print("no heavy game: Debian's funnyboat is not installed")
    if "hour" in parts:
        show_past(ALIENS, 60, 6, "hour")
    for part in "behind", "thread", "no-forks":
        if part in parts:
            show_past(ALIENS, minutes, 2, part)
    if "no-forks-questions" in parts:
        show_past(ALIENS, minutes, 0, "no-forks-questions", asks=True)
    if "frames" in parts:
        with copy_of(ALIENS) as folder:
            show_frames(folder, 1 if options.short else 3, 3)


if __name__ == "__main__":
    main()
