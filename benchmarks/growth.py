"""Whether a recorded run costs more than its size: `python -m benchmarks.growth [THING...]`. It needs Linux.

A real host debugs games/sized.py with a usual number of one thing, and then with ten times as many. A figure
is the CPU time that a step takes in the host, the game and every replay together, to a hundredth of a second.
Nothing follows the game, so the first move replays it from the start. `limits` has the jobs without a game.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from .soak import mebibytes

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))
from support.host import Host

GAME = Path(__file__).parent / "games" / "sized.py"
RUNNING = ("tick", "goto", "why", "reverse-", "next", "present")
ENVIRONMENT = {"HITSTOP_FOLLOW": "off", "HITSTOP_KEY": os.urandom(20).hex(), "VIRTUAL_ENV": sys.prefix}
Steps = dict[str, list[str]]  # the commands of each


class Thing(NamedTuple):
    usual: int
    steps: Callable[[int], Steps]


def play_and_go_back(ticks: int, **between: list[str]) -> Steps:
    return {"play": [f"tick {ticks}"], **between, "goto": [f"goto {ticks - 1}"]}


def of_ticks(count: int) -> Steps:
    questions = {"history": ["history score"], "why, at the start": ["why mark"]}
    return play_and_go_back(count, save=["record save run.hitstop"] * 20) | questions


def of_entities(count: int) -> Steps:
    steps = play_and_go_back(200, list=["entities"] * 5) | {"why": ["why foes[-1].hp"]}
    return steps | {"watch all": ["present", "watch all Foe.hp", "tick 100"]}


def of_watches(count: int) -> Steps:
    setting = ["tick 2", *(f"watch foes[{number}].hp" for number in range(count))]
    return {"set": setting, "play": ["tick 300"], "reverse-continue": ["reverse-continue"]}


def of_breakpoints(count: int) -> Steps:
    return {"bind": ["tick 2"], **play_and_go_back(100), "reverse-continue": ["reverse-continue"]}


def of_displays(count: int) -> Steps:
    return {"set": [f"display score + {number}" for number in range(count)], **play_and_go_back(500)}


THINGS = {
    "ticks": Thing(2_000, of_ticks),
    "entities": Thing(1_000, of_entities),
    "watches": Thing(1, of_watches),
    "breakpoints": Thing(30, of_breakpoints),
    "displays": Thing(1, of_displays),
    "log entries": Thing(10, lambda count: play_and_go_back(100)),
    "source files": Thing(50, lambda count: play_and_go_back(100)),
    "data files": Thing(300, lambda count: play_and_go_back(100)),
    "threads": Thing(3, lambda count: play_and_go_back(50)),
    "statements typed": Thing(
        20, lambda count: {"type": ["tick 1", "!score += 1"] * count, "goto": [f"goto {count}"]}
    ),
    "steps": Thing(50, lambda count: {"step": ["tick 2"] + ["next"] * count, "back": ["reverse-next"]}),
}


def write_game(folder: Path, thing: str, count: int) -> None:
    shutil.copy(GAME, folder)
    (folder / "rules.py").write_text("def apply(score):\n" + "    score += 1\n" * 300)
    if thing == "breakpoints":
        lines = (f"rules.py:{line + 2} if score < 0\n" for line in range(count))
        (folder / "breakpoints.txt").write_text("".join(lines))
    for number in range(count if thing.endswith("files") else 0):
        (folder / f"part{number}.py").write_text(f"def act():\n    return {number}\n")
        (folder / f"level{number}.txt").write_text(f"{number} " * 100)


def family(host: Host) -> list[psutil.Process]:
    process = psutil.Process(host.process.pid)
    return [process, *process.children(recursive=True)]


def seconds_so_far(host: Host) -> float:
    """A replay that ends between two looks would be missed, or counted twice."""
    while True:
        with suppress(psutil.Error):
            processes = family(host)
            seconds = sum(sum(each.cpu_times()[:4]) for each in processes)
            if processes == family(host):
                return seconds


def give(host: Host, command: str) -> None:
    if not command.startswith(RUNNING):
        host.result(command)
        return
    host.send(f"{command}\nsleep 0")
    event = host.wait_for("result", "error", where=lambda it: it.get("command", "sleep") == "sleep")
    assert event["event"] == "result" and not host.all("diverged"), (command, event)


def measure(thing: str, count: int) -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as name:
        write_game(folder := Path(name), thing, count)
        words = ["run", "--json", "--port", "0", GAME.name, thing, str(count)]
        with closing(Host(words, folder, ENVIRONMENT)) as host:
            host.patience = 600
            host.result("record")  # it has joined
            for step, commands in THINGS[thing].steps(count).items():
                before = seconds_so_far(host)
                for command in commands:
                    give(host, command)
                yield f"{step}, s", seconds_so_far(host) - before
            yield "memory, MiB", sum(map(mebibytes, family(host)))


def main() -> None:
    for thing in sys.argv[1:] or THINGS:
        count = THINGS[thing].usual
        print(f"{count:,} to {10 * count:,} {thing}   target: about ×10 or less")
        usual, large = dict(measure(thing, count)), dict(measure(thing, 10 * count))
        for what, figure in large.items():
            ratio = figure / max(usual[what], 0.01)
            print(f"  {what:<24}{usual[what]:7.2f} to {figure:7.2f}  ×{ratio:.1f}", flush=True)


if __name__ == "__main__":
    main()
