"""Hitstop beside debugpy, both driven through DAP by one client, in interleaved runs.

First stop: from starting the adapter to the `stopped` event of a breakpoint in a small game.
Step: from sending `next` to holding the new stop's frames, scopes and local variables, which is four
requests and an event. Each figure is a median, with the lowest and highest of the runs.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

from .dap_client import DEBUGPY, HITSTOP, Client

RUNS = 7
STEPS = 30
GAME = """\
class Ship:
    def __init__(self, number):
        self.position, self.speed = [number, 0.0], 1.5

def update(ships, dt):
    travelled = 0.0
    for ship in ships:
        ship.position[1] += ship.speed * dt
        travelled += ship.speed * dt
    return travelled

def main():
    ships = [Ship(number) for number in range(200)]
    while True:
        update(ships, 1 / 60)

main()
"""
FIRST_LINE = GAME.splitlines().index("    travelled = 0.0") + 1


def measure(adapter: list[str], game: Path) -> tuple[float, float]:
    """Milliseconds to the first stop, and for a step."""
    # Both get cached bytecode, as after an ordinary install, whatever this machine is set to.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(game.parent / "cache")}
    start = perf_counter()
    with Client(adapter, cwd=game.parent, env=env, stderr=subprocess.DEVNULL) as client:
        client.launch({"program": str(game)}, {game: [FIRST_LINE]})
        thread = client.wait_for("stopped")["threadId"]
        first_stop, steps, line = perf_counter() - start, [], FIRST_LINE
        for _ in range(STEPS):
            start = perf_counter()
            client.request("next", threadId=thread)
            client.wait_for("stopped")
            frames, variables = client.look(thread)
            steps.append(perf_counter() - start)
            assert frames[0]["line"] != line and "travelled" in [each["name"] for each in variables]
            line = frames[0]["line"]
    return first_stop * 1000, statistics.median(steps) * 1000


def spread(values: list[float], digits: int = 1) -> str:
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder, "game.py")
        game.write_text(GAME)
        # The first pair only warms the caches.
        _, *runs = [(measure(HITSTOP, game), measure(DEBUGPY, game)) for _ in range(RUNS + 1)]
    print(f"Python {sys.version.split()[0]}, {RUNS} runs of {STEPS} steps")
    for index, (name, target) in enumerate([("first stop", "0.5"), ("step", "0.05, and under 5 ms")]):
        ours, theirs = ([run[side][index] for run in runs] for side in (0, 1))
        ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
        print(f"{name}: Hitstop {spread(ours)} ms, debugpy {spread(theirs)} ms")
        print(f"  ratio {spread(ratios, 3)}; target {target}")


if __name__ == "__main__":
    main()
