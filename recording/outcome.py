"""How a replay has ended. The replay's process leaves it in a file for whoever started it."""

import json
import os
from io import FileIO
from typing import NamedTuple

FILE_NAME = "outcome.json"  # in the replay's own folder
PROGRESS_FILE_NAME = "progress.json"
REHEARSAL_FILE_NAME = "rehearse"  # a retry leaves it if it has met native code that a test could vouch for


class Outcome(NamedTuple):
    is_good: bool  # exact to the recording's end; or in a test, free of errors
    tick: int
    message: str


class Progress(NamedTuple):
    """How far a replay has come that has not ended."""

    tick: int
    readings: int
    is_exhausted: bool  # the recording has no more
    place: str  # such as ", at game.py:12"


def write_progress(file: FileIO, progress: Progress) -> None:
    """In one write, since the process may die at any moment."""
    file.seek(0)
    file.write(json.dumps(progress).encode() + b"\n")


def read_progress(folder: str) -> Progress | None:
    try:
        with open(os.path.join(folder, PROGRESS_FILE_NAME), encoding="utf-8") as file:
            return Progress(*json.loads(file.readline()))
    except (OSError, ValueError):
        return None


def write_outcome(folder: str, outcome: Outcome) -> None:
    with FileIO(os.path.join(folder, FILE_NAME), "w") as file:  # the game may have its own `open`
        file.write(json.dumps(outcome).encode())


def read_outcome(folder: str) -> Outcome | None:
    try:
        with open(os.path.join(folder, FILE_NAME), encoding="utf-8") as file:
            return Outcome(*json.load(file))
    except (FileNotFoundError, ValueError):
        return None
