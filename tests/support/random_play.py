"""Plays any game at random in a real window, records that, and replays it."""

import os
import random
import subprocess
import sys
import time
from contextlib import closing, suppress
from dataclasses import dataclass, field

from hitstop.protocol.errors import LocalError
from hitstop.recording.reader import open_recording

HEADING = (
    "| game | runs | ticks | replay | bytes a tick | ticks replayed a second | times the game's speed |\n"
    "|---|---|---|---|---|---|---|"
)
_KEYS = (
    *("Left", "Right", "Up", "Down", "space") * 4,
    *("Return",) * 5,
    *("Shift_L", "Control_L", "Tab", "BackSpace", *"wasdzxpy123"),
)
_ESCAPE_SHARE = 0.005  # it ends most games
_START_SECONDS = 120
_LEAST_SECONDS = 8  # of a run, since some games fail if they are closed while they load
_END_SECONDS = 3


@dataclass
class Result:
    runs: int = 0
    ticks: int = 0
    size: int = 0
    seconds: float = 0  # of play
    replay_seconds: float = 0  # of the processor, from Python's start
    problems: list = field(default_factory=list)

    @property
    def is_exact(self):
        return self.ticks > 0 and not self.problems

    def row(self, name):
        verdict = "exact" if self.is_exact else "; ".join(self.problems) or "no tick"
        size, replay = self.size / max(self.ticks, 1), self.replay_seconds or float("inf")
        speeds = f"{self.ticks / replay:,.0f} | {self.seconds / replay:.1f}"
        return f"| {name} | {self.runs} | {self.ticks:,} | {verdict} | {size:,.0f} | {speeds} |"


def play_and_verify(screen, arguments, folder, seconds, seed, cwd=None, opening=()):
    """A game that quits is started again. Each tick's variables and pixels are compared."""
    (home := folder / "home").mkdir(exist_ok=True)
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    environment |= screen.env | {"HOME": str(home), "SDL_AUDIODRIVER": "dummy", "BROWSER": "true"}
    environment["HITSTOP_CHECKS"] = os.environ.get("HITSTOP_CHECKS", "all")
    result, hand = Result(), _Hand(screen, seed, opening)
    while result.seconds < seconds and not result.problems:
        result.runs += 1
        path = folder / f"run{result.runs}.hitstop"
        command = [sys.executable, "-m", "hitstop.game_agent", *arguments, "+recordfile", str(path)]
        with path.with_suffix(".log").open("w") as log:
            quiet = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            with subprocess.Popen(command, cwd=cwd or folder, env=environment, **quiet) as game:
                try:
                    rest = max(seconds - result.seconds, min(seconds, _LEAST_SECONDS))
                    played = hand.play(game, rest, path)
                finally:
                    game.kill()
        result.seconds += played
        if not played:
            result.problems.append(f"no picture: {path.with_suffix('.log').read_text()[-300:]!r}")
        else:
            _verify(path, environment, result)
    return result


def _has_ticked(path):
    with suppress(LocalError), closing(open_recording(path)) as recording:  # it may not be there yet
        return recording.ticks > 0
    return False


def _verify(path, environment, result):
    recording = open_recording(path)
    result.ticks += recording.ticks
    result.size += recording.size_of_entries
    result.problems += [f"the recording ended: {why}" for why in recording.notes.get("end", ()) if why]
    recording.close()
    log = path.with_suffix(".log").read_text(errors="replace").splitlines()
    result.problems += [
        line for line in log if line.startswith("hitstop: a fault")
    ]  # it may have been a check
    before = _processor_seconds()
    command = [sys.executable, "-P", "-m", "hitstop.debugger_host", "replay", "--verify", str(path)]
    ended = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=3600, check=False
    )
    result.replay_seconds += _processor_seconds() - before
    if ended.returncode:
        said = ended.stdout.strip() or ended.stderr.strip() or f"code {ended.returncode}"
        result.problems.append(f"run {result.runs}: {said.splitlines()[-1]}")


def _processor_seconds():
    usage = os.times()
    return usage.children_user + usage.children_system


class _Hand:
    def __init__(self, screen, seed, opening):
        self._screen, self._chance = screen, random.Random(seed)
        self._down, self._opening = set(), opening

    def play(self, game, seconds, path):
        """Returns for how long, which is 0 if the game has drawn in no window."""
        deadline = time.monotonic() + _START_SECONDS
        while not (self._window() and _has_ticked(path)):
            if game.poll() is not None or time.monotonic() > deadline:
                return 0
            time.sleep(0.05)
        began = time.monotonic()
        for key in self._opening:
            self._screen.do("sleep", 2, "key", key)
        while game.poll() is None and time.monotonic() < began + seconds:
            if window := self._window():
                self._screen.do(*(word for _ in range(8) for word in self._move(*window)))
        self._screen.do(*(word for key in self._down for word in ("keyup", key)), "mouseup", 1)
        self._down.clear()
        game.terminate()  # SDL makes a QUIT event of it
        try:
            game.wait(_END_SECONDS)
        except subprocess.TimeoutExpired:
            game.kill()
        return time.monotonic() - began

    def _window(self):
        lines = self._screen.do("getactivewindow", "getwindowgeometry", "--shell").split()
        found = dict(line.split("=") for line in lines)
        return (found["WINDOW"], int(found["WIDTH"]), int(found["HEIGHT"])) if "HEIGHT" in found else None

    def _move(self, window, width, height):
        chance = self._chance
        pause, kind = ("sleep", round(chance.uniform(0.01, 0.12), 3)), chance.random()
        if kind < _ESCAPE_SHARE:
            return "key", "Escape", *pause
        if kind < 0.7:
            key = chance.choice(sorted(self._down) if len(self._down) > chance.randrange(3) else _KEYS)
            self._down ^= {key}
            return "keydown" if key in self._down else "keyup", key, *pause
        point = "mousemove", "--window", window, int(chance.random() * width), int(chance.random() * height)
        if kind < 0.85:
            return *point, *pause
        button = chance.choice((1, 1, 1, 1, 3, 4, 5))
        return *point, "mousedown", button, *pause, "mouseup", button
