"""What the agent costs apart from frame time: memory, imports, set-up as a game grows, and a live edit.

Each figure is the median of interleaved runs, with the lowest and highest.
"""

import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from time import perf_counter

from .dap import spread
from .runners import HITSTOP, Point, Run, environment, hitstop, plain

RUNS = 7
FUNCTION = "def f{0}(n):\n    if n < 0:\n        return None\n    return [n * k for k in range({0})]\n"
MODULE = (
    "".join(map(FUNCTION.format, range(20))) + "class Thing:\n    def update(self):\n        return f1(2)\n"
)
IMPORTER = """\
import importlib, sys, time
start = time.perf_counter()
modules = [importlib.import_module(f"part{number}") for number in range(int(sys.argv[2]))]
seconds = time.perf_counter() - start
import psutil
megabytes = psutil.Process().memory_info().rss / 1e6
open(sys.argv[1], "w").write(repr(megabytes if "memory" in sys.argv else seconds))
modules[0].f0(-1)
"""
CROWD = """\
import importlib, sys, threading, time
modules = [importlib.import_module(f"part{number}") for number in range(int(sys.argv[1]))]
for _ in range(int(sys.argv[2])):
    threading.Thread(target=threading.Event().wait, daemon=True).start()
print("ready", flush=True)
while True:
    modules[0].f0(1)
    time.sleep(0.001)
"""


def time_to_stop(
    folder: Path, modules: int, threads: int, breakpoints: int, *, by_saving: bool = False
) -> float:
    """Milliseconds from giving a running game its breakpoints to its stop at the last of them."""
    file = folder / "breakpoints.txt"
    file.write_text("")
    command = [*HITSTOP, "run", "--json", "--port", "0", "crowd.py", str(modules), str(threads)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, cwd=folder, env=environment(folder), **pipes) as host:
        events = (json.loads(line)["event"] for line in host.stdout)
        host.stdin.write("continue &\n")
        assert "output" in events
        unreached = [f"part{number // 20}.py:{4 * (number % 20) + 3}\n" for number in range(breakpoints - 1)]
        start = perf_counter()
        file.write_text("".join(unreached) + "part0.py:4\n")
        if not by_saving:
            host.stdin.write("sleep 0\n")  # any command reads the file at once
        assert "stopped" in events
        milliseconds = (perf_counter() - start) * 1000
        host.communicate("quit\n")
    return milliseconds


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        for number in range(500):
            (folder / f"part{number}.py").write_text(MODULE)
        (folder / "importer.py").write_text(IMPORTER)
        (folder / "crowd.py").write_text(CROWD)
        print(f"Python {sys.version.split()[0]}, {RUNS} runs")

        point = [Point(folder / "part0.py", 3)]
        memory = Run(folder, folder / "importer.py", 1, ["memory"], point)
        imports = Run(folder, folder / "importer.py", 500, points=point)
        hitstop(imports)  # fills the bytecode cache
        added = [hitstop(memory) - plain(memory) for _ in range(RUNS)]
        print(f"memory that the agent adds: {spread(added)} MB; target under 25")
        for what, run in (("attached", replace(imports, points=[])), ("one with a breakpoint", imports)):
            ratios = [hitstop(run) / plain(run) for _ in range(3 * RUNS)]
            print(f"importing 500 modules, {what}: {spread(ratios, 2)} times; target 1.15")

        saves = [time_to_stop(folder, 50, 0, 1, by_saving=True) for _ in range(RUNS)]
        print(f"from saving the breakpoints file to the stop: {spread(saves)} ms; target 200")
        growths = {
            "breakpoints (100 to 1,000)": [(50, 0, 100), (50, 0, 1000)],
            "modules (50 to 500)": [(50, 0, 10), (500, 0, 10)],
            "threads (20 to 200)": [(50, 20, 10), (50, 200, 10)],
        }
        for what, sizes in growths.items():
            small, large = zip(
                *([time_to_stop(folder, *size) for size in sizes] for _ in range(RUNS)), strict=True
            )
            ratio = spread([big / little for little, big in zip(small, large, strict=True)])
            span = f"{statistics.median(small):.0f} to {statistics.median(large):.0f} ms"
            print(f"set-up with ten times the {what}: {span}, {ratio} times; target 10")


if __name__ == "__main__":
    main()
