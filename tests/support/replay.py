"""Recording a game in one real process, and replaying it in another."""

import json
import os
import re
import subprocess
import sys
import tempfile
import textwrap
import threading
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hitstop.recording.reader import open_recording

from .host import PATIENCE

# Many games call it to read what no recording holds.
_C_LIBRARY = {
    r"CDLL\(None\)\.usleep\((\d+)_000\)": r"WinDLL('kernel32').Sleep(\1)",
    r"(CDLL\(None\)|libc)\.(getpid|access)\b": r"\1._\2",
    r"CDLL\(None\)": "CDLL('ucrtbase')",
}


class Played(NamedTuple):
    is_exact: bool
    tick: int
    message: str
    stdout: str
    stderr: str


def write_game(folder, text, name="game.py"):
    path = Path(folder, name)
    for posix, windows in _C_LIBRARY.items() if sys.platform == "win32" else ():
        text = re.sub(posix, windows, text)
    path.write_text(textwrap.dedent(text), "utf-8")
    return path


def start_recording(folder, *arguments, env=None, **popen):
    """The game's process. Its recording is `run.hitstop` in that folder, with every tick checked in full."""
    command = [sys.executable, "-m", "hitstop.game_agent", *map(str, arguments), "+recordfile", "run.hitstop"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    environment = os.environ | {"HITSTOP_CHECKS": "all"} | (env or {})
    return subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes | popen)


@contextmanager
def killed_if_late(game):
    """For reading its output, which has no timeout."""
    (watchdog := threading.Timer(PATIENCE, game.kill)).start()
    try:
        yield
    finally:
        watchdog.cancel()


def read_until(game, *texts):
    """What it prints up to a line with each text in turn. A leading line break means the line's start."""
    lines = []
    for text in texts:
        with killed_if_late(game):
            while line := game.stdout.readline():
                lines.append(line)
                if text in f"\n{line}":
                    break
        assert line, (text, lines[-9:], game.stderr.read())
    return "".join(lines)


def record(folder, *arguments, env=None, input="", code=0):
    """Returns what the game has printed."""
    with start_recording(folder, *arguments, env=env) as game:
        try:
            stdout, stderr = game.communicate(input, PATIENCE)
        finally:
            game.kill()
    assert game.returncode == code and "hitstop:" not in stderr, stderr
    return stdout


def compare(folder, text):
    """Returns what both runs have printed, and why the recording has ended, if it has."""
    game = write_game(folder, text)
    plain = subprocess.run(
        [sys.executable, game], cwd=folder, capture_output=True, text=True, timeout=PATIENCE, check=True
    )
    with start_recording(folder, game) as process:
        try:
            stdout, stderr = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    ours = "".join(line for line in stderr.splitlines(keepends=True) if line.startswith("hitstop:"))
    assert (stdout, stderr.replace(ours, ""), process.returncode) == (plain.stdout, plain.stderr, 0)
    return stdout, ours


def replay(folder, name="run.hitstop", env=None, flags=()):
    """The replay's process by itself, so that a test sees what it prints."""
    path = Path(folder, name)
    recording = open_recording(path)
    header = recording.header
    recording.close()
    seed = {"PYTHONHASHSEED": str(header.hash_seed), "HITSTOP_FORMER_HASH_SEED": "unset"}
    with tempfile.TemporaryDirectory() as own:
        command = [sys.executable, *header.python_options, "-m", "hitstop.game_agent", *header.arguments]
        ended = subprocess.run(
            [*command, "+replayfile", str(path), "+replayfolder", own, *flags],
            cwd=folder,
            env=os.environ | seed | (env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        outcome = Path(own, "outcome.json")
        assert outcome.exists(), ended.stderr
        return Played(*json.loads(outcome.read_text("utf-8")), ended.stdout, ended.stderr)


def feed(folder, env=None):
    """As `hitstop test`, with the code that is in the folder now. `is_exact` says that it has passed."""
    return replay(folder, env=env, flags=("+replaymode", "test"))


def assert_replays(folder, printed, env=None):
    played = replay(folder, env=env)
    assert played.is_exact, played
    assert played.stdout == printed and "hitstop:" not in played.stderr, played
    return played
