"""What reload and the history for `rewind` cost.

Reload: `reload auto` is on, a file of 2,000 lines is saved, and the clock stops when the game, which runs at
60 ticks a second, has printed a result of the new code. The median and the worst of 9 saves.

The others are ratios of frame time on games/swarm.py's 2,000 birds. A plain run and a debugged one take turns
of a few ticks, so both meet the same load. A turn is timed in CPU time of all the game's threads, and the
figure is the median of the turns' ratios.
"""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from .runners import HITSTOP, environment

TURNS = 31
SAVES = 9
GAMES = Path(__file__).parent / "games"
RULES = """\
class Enemy{0}:
    speed = {0}

    def update(self, dt, drag=0.5):
        self.x += self.speed * dt * drag
        if self.x > 640:
            self.x = 0
        return sorted(self.near, key=lambda other: other.x)


"""
LOOP = """\
import time
from hitstop.game_agent import tick
import rules

shown = None
while True:
    if shown != (shown := rules.version()):
        print("version", shown, flush=True)
    time.sleep(1 / 60)
    tick()
"""


class Host:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self._process = process

    def send(self, command: str) -> None:
        print(command, file=self._process.stdin, flush=True)

    def wait_for(self, kind: str, text: str = "") -> dict[str, Any]:
        for line in self._process.stdout or ():
            event = json.loads(line)
            assert event["event"] != "error", event
            if event["event"] == kind and text in event.get("text", ""):
                return event
        raise AssertionError(f"the host ended before any {kind}")

    def do(self, command: str) -> dict[str, Any]:
        self.send(command)
        return self.wait_for("result")


@contextmanager
def hosting(folder: Path, *game: str) -> Iterator[Host]:
    command = [*HITSTOP, "run", "--json", "--port", "0", *game]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=environment(folder), text=True, **pipes) as process:
        try:
            yield Host(process)
        finally:
            process.communicate()


def reload_seconds(folder: Path) -> list[float]:
    classes = "".join(RULES.format(number) for number in range(200))

    def save(version: int) -> None:  # every line moves, which is the most work
        (folder / "rules.py").write_text("\n" * version + f"def version():\n    return {version}\n{classes}")

    save(0)
    (folder / "loop.py").write_text(LOOP)
    times = []
    with hosting(folder, "loop.py") as host:
        host.send("continue &")
        host.wait_for("output", "version")
        host.do("reload auto")
        for version in range(1, SAVES + 1):
            time.sleep(0.3 + version * 0.003)  # so that saves fall all over the host's polling
            start = time.perf_counter()
            save(version)
            host.wait_for("output", str(version))
            times.append(time.perf_counter() - start)
    return times


@contextmanager
def taking_turns(
    folder: Path, commands: list[str], name: str, *words: str, is_slow: bool = False
) -> Iterator[tuple[Host, Any, float]]:
    """Gives the host, the line to its game, and the ratio."""
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        server.settimeout(60)
        game = [str(GAMES / name), str(server.getsockname()[1]), *words]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        stack.enter_context(subprocess.Popen([sys.executable, *game], env=environment(folder), **quiet))
        plain = stack.enter_context(stack.enter_context(server.accept()[0]).makefile("rw"))
        host = stack.enter_context(hosting(folder, *game))
        host.send("continue &")
        debugged = stack.enter_context(stack.enter_context(server.accept()[0]).makefile("rw"))
        for command in commands:
            assert bool(host.do(command).get("slow")) == is_slow

        def turn(line: Any) -> float:
            print("play", file=line, flush=True)
            return float(line.readline())

        yield host, debugged, median(turn(debugged) / turn(plain) for _ in range(TURNS))


def ratio(folder: Path, commands: list[str], mode: str) -> float:
    with taking_turns(folder, commands, "turns.py", mode) as (host, _, figure):
        moment = host.do("rewind 1")
        parts = ["seconds", *(["displays", "hud", "logs"] if mode == "talk" else [])]
        assert all(moment[part] for part in parts), "it was not recording"
    return figure


def show(what: str, figure: str, target: str) -> None:
    print(f"{what:<62}{figure:>22}   target: {target}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        times = reload_seconds(folder)
        figure = f"{median(times) * 1000:.0f} ms, worst {max(times) * 1000:.0f} ms"
        show("save to new behaviour, 2,000 lines", figure, "under 200 ms")
        for what, commands, mode, target in [
            ("recording and `rewind`", [], "", 1.03),
            ("the same, with a display, a HUD row and a log entry a tick", ["display step"], "talk", 1.03),
        ]:
            show(what, f"{ratio(folder, commands, mode):.3f} times", f"at most {target}")


if __name__ == "__main__":
    main()
