"""Frame time under Hitstop, debugpy and pdb, over a plain run's.

Each round runs every case once, with a plain run of the same game before and after it. A run's figure is
its median frame time, leaving out the first quarter of its ticks. A case's figure is the median of its
rounds' ratios, with the lowest and highest. Every breakpoint has to fire once the timing is over.
"""

import argparse
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from . import runners
from .dap import spread
from .runners import Point, Run, line_of

GAMES = Path(__file__).resolve().parent / "games"
SWARM = GAMES / "swarm.py"
TICKS, PEER_TICKS, STEPS = 200, 12, 40
SYSTEM = (
    "def system{0}(bird):\n    if bird.hp < 0:\n        return {0}\n    return bird.position.times({0})\n"
)


@dataclass(frozen=True)
class Case:
    name: str
    run: Run
    target: str
    has_peers: bool = False


def at(marker: str, **clauses) -> Point:
    return Point(SWARM, line_of(SWARM, f"# @{marker}"), **clauses)


def swarm_cases(folder: Path) -> Iterator[Case]:
    run, false = Run(folder, SWARM, TICKS), at("every_call", condition="self.hp < 0")
    yield Case("no breakpoints", run, "1.02", True)
    if sys.version_info >= (3, 12):
        yield Case(
            "no breakpoints, settrace", replace(run, arguments=["+debuggerengine", "settrace"]), "1.05"
        )
    for name in ("cold function", "hot function", "main loop"):
        yield Case(f"unreached, {name}", replace(run, points=[at(name.replace(" ", "_"))]), "1.05", True)
    yield Case("false condition", replace(run, points=[false]), "1.10", True)
    yield Case("hit count not met", replace(run, points=[at("every_call", hits=2000 * TICKS + 1)]), "1.10")

    many = []
    for module in range(10):
        file = folder / f"system{module}.py"
        names = ", ".join(f"system{number}" for number in range(10))
        file.write_text("".join(map(SYSTEM.format, range(10))) + f"SYSTEMS = [{names}]\n")
        many += [Point(file, 4 * number + 3) for number in range(10)]
    yield Case("100 unreached", replace(run, arguments=["10"], points=many), "1.10")

    def stopped_at(marker: str, *commands: str) -> list[str]:
        return [f"break {at(marker)}", "continue", "delete all", *commands]

    steps = stopped_at("every_call", "step", "next", "finish", "next", "finish")
    yield Case("false condition, after steps", replace(run, points=[false], commands=steps), "1.10")
    over = stopped_at("tick", *["next"] * (3 * STEPS - 1))
    target = "1.10" if sys.version_info >= (3, 12) else "none"
    yield Case("next over a tick", replace(run, ticks=STEPS, commands=over), target)
    late = replace(run, points=[at("main_loop")], commands=stopped_at("ready"))
    yield Case("added to the running main loop", late, "1.05")
    by_events = replace(run, points=[false], ticks=30, env={"HITSTOP_PLACEMENT": "events"})
    yield Case("false condition, by events", by_events, "none")


def real_cases(folder: Path, display: str) -> Iterator[Case]:
    examples = {
        "pygame": ("examples/testsprite.py", "for i in [0, 1]:"),
        "arcade": ("examples/sprite_collect_coins_move_bouncing.py", "self.center_x += self.change_x"),
    }
    for engine, (name, text) in examples.items():
        file = Path(importlib.util.find_spec(engine).origin).parent / name
        line = line_of(file, text) + (engine == "pygame")  # the line inside that loop
        run = Run(
            folder, GAMES / "real.py", 100, [engine], [Point(file, line, "FIRE")], env={"DISPLAY": display}
        )
        yield Case(f"{engine}, false condition", run, "1.10", True)


@contextmanager
def screen() -> Iterator[str]:
    if sys.platform != "linux" or os.environ.get("DISPLAY"):
        yield os.environ.get("DISPLAY", "")
        return
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


def measure(cases: list[Case], rounds: int, peer_rounds: int) -> dict[str, dict[str, list[float]]]:
    ratios: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for number in range(rounds):
        last_plain = {}
        for case in cases:
            own = [word for word in case.run.arguments if not word.startswith("+") and word != "settrace"]
            bare = replace(case.run, arguments=own)
            before = last_plain.get(tuple(bare.argv)) or runners.plain(bare)
            times = {"Hitstop": runners.hitstop(case.run)}
            if case.has_peers and number < peer_rounds:
                short = replace(case.run, ticks=PEER_TICKS)
                times |= {"debugpy": runners.debugpy(short), "pdb": runners.pdb(short)}
            last_plain = {tuple(bare.argv): (after := runners.plain(bare))}
            for name, seconds in times.items():
                ratios[case.name][name].append(seconds / statistics.mean([before, after]))
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--peer-rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="the cases whose name holds this")
    parser.add_argument("--save", type=Path, help="write the ratios here, as JSON")
    parser.add_argument("--chart", type=Path, help="draw them here")
    options, _ = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name, screen() as display:
        folder = Path(name).resolve()
        cases = [
            each for each in (*swarm_cases(folder), *real_cases(folder, display)) if options.only in each.name
        ]
        ratios = measure(cases, options.rounds, options.peer_rounds)
    version = sys.version.split()[0]
    print(f"Python {version}, {options.rounds} rounds, {options.peer_rounds} with the peers")
    for case in cases:
        figures = "; ".join(f"{name} {spread(values, 2)}" for name, values in ratios[case.name].items())
        print(f"{case.name:<32} target {case.target}  {figures}")
    if options.save:
        options.save.write_text(json.dumps({"python": version, "ratios": ratios}))
    if options.chart:
        from .chart import draw

        draw(ratios, version, options.chart)


if __name__ == "__main__":
    main()
