"""Running one timed game under each debugger, and proving that its breakpoints were armed."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from .dap_client import DEBUGPY, Client

HITSTOP = [sys.executable, "-P", "-m", "hitstop.debugger_host"]


@dataclass(frozen=True)
class Point:
    file: Path
    line: int
    condition: str = ""
    hits: int = 0

    def __str__(self) -> str:
        clauses = f" if {self.condition}" * bool(self.condition) + f" hits {self.hits}" * bool(self.hits)
        return f"{self.file}:{self.line}{clauses}"


@dataclass(frozen=True)
class Run:
    folder: Path
    script: Path
    ticks: int
    arguments: list[str] = field(default_factory=list)
    points: list[Point] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)  # for Hitstop, before `points` are set
    env: dict[str, str] = field(default_factory=dict)

    @property
    def result(self) -> Path:
        return self.folder / "result"

    @property
    def argv(self) -> list[str]:
        return [str(self.script), str(self.result), str(self.ticks), *self.arguments]

    @property
    def popen(self) -> dict:
        return {"cwd": self.folder, "env": environment(self.folder) | self.env}

    def take_result(self) -> float:
        """Fails if the game stopped before its timing was over."""
        seconds = float(self.result.read_text())
        self.result.unlink()
        return seconds


def environment(folder: Path) -> dict[str, str]:
    """Cached bytecode, as after an ordinary install, and no screen or key of the user's."""
    return os.environ | {
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(folder / "cache"),
        "PYTHONPATH": str(folder),
        "PYTHONHASHSEED": "0",
        "VIRTUAL_ENV": sys.prefix,
        "SDL_VIDEODRIVER": "dummy",
        "SDL_AUDIODRIVER": "dummy",
        "HITSTOP_KEY": os.urandom(16).hex(),
    }


def line_of(file: Path, text: str) -> int:
    return next(number for number, line in enumerate(file.read_text().splitlines(), 1) if text in line)


def plain(run: Run) -> float:
    subprocess.run([sys.executable, *run.argv], check=True, capture_output=True, **run.popen)
    return run.take_result()


def hitstop(run: Run) -> float:
    file = run.folder / "breakpoints.txt"
    file.write_text("" if run.commands else "".join(f"{point}\n" for point in run.points))
    commands = [*run.commands, *(f"break {point}" for point in run.points if run.commands)]
    commands += ["continue"] * max(len(run.points), 1)
    done = subprocess.run(
        [*HITSTOP, "run", "--json", "--port", "0", *run.argv],
        input="\n".join(commands),
        capture_output=True,
        text=True,
        **run.popen,
    )
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert not [event for event in events if event["event"] == "error"], events[-5:]
    stops = {(event["file"], event["line"]) for event in events if event.get("reason") == "breakpoint"}
    assert stops >= {(str(point.file), point.line) for point in run.points}, "a breakpoint was not armed"
    return run.take_result()


def pdb(run: Run) -> float:
    commands = [f"break {p.file}:{p.line}" + f", {p.condition}" * bool(p.condition) for p in run.points]
    command = [sys.executable, "-m", "pdb", *run.argv]
    done = subprocess.run(
        command, input="\n".join([*commands, "continue", ""]), capture_output=True, text=True, **run.popen
    )
    assert all(f"> {point.file}({point.line})" in done.stdout for point in run.points), done.stdout
    return run.take_result()


def debugpy(run: Run) -> float:
    points = {
        p.file: [{"line": p.line} | ({"condition": p.condition} if p.condition else {})] for p in run.points
    }
    with Client(DEBUGPY, patience=300, stderr=subprocess.DEVNULL, **run.popen) as client:
        is_own = all("site-packages" not in str(point.file) for point in run.points)
        client.launch({"program": run.argv[0], "args": run.argv[1:], "justMyCode": is_own}, points)
        event = client.event("stopped", "terminated")["event"]
        assert (event == "stopped") == bool(run.points), "a breakpoint was not armed"
    return run.take_result()
