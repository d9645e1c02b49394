"""Finds the Python that a game is meant for, and a console script by its name."""

import os
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from ..errors import CommandError

_PLACES = ("Scripts/python.exe", "python.exe") if sys.platform == "win32" else ("bin/python",)
_TOOL_MARKS = ("pipx_metadata.json", "uv-receipt.toml", "hitstop-tool")  # the last is the VS Code extension's


class Choice(NamedTuple):
    python: str
    reason: str = ""  # none if the user has named it


def choose_python(named: str | None, folder: str) -> Choice:
    """For a game in that folder. Raises CommandError."""
    if named:
        return Choice(_python_in(named) if os.path.isdir(named) else named)
    # Conda's base is active in each shell, so it says nothing about this game.
    conda = None if os.environ.get("CONDA_DEFAULT_ENV") == "base" else os.environ.get("CONDA_PREFIX")
    if active := os.environ.get("VIRTUAL_ENV") or conda:
        return Choice(_python_in(active), "of the active environment")
    start = Path(os.path.abspath(folder))
    for above in (start, *start.parents):
        if os.path.isdir(environment := above / ".venv") and _is_trusted(environment):
            return Choice(_python_in(str(environment)), "of the nearest .venv")
    if any(Path(sys.prefix, mark).exists() for mark in _TOOL_MARKS):  # so ours has no game's libraries
        if found := shutil.which("python") or shutil.which("python3"):
            return Choice(os.path.abspath(found), "the first on PATH")
    return Choice(sys.executable, "Hitstop's own")


def is_our_python(python: str) -> bool:
    """Every environment links to the same file, so the folder has to be the same too."""
    path = os.path.abspath(shutil.which(python) or python)
    return all(
        os.path.realpath(one) == os.path.realpath(other)
        for one, other in ((path, sys.executable), (os.path.dirname(path), os.path.dirname(sys.executable)))
    )


def find_script(name: str, python: str) -> str | None:
    """Beside that Python, or else on PATH."""
    if os.path.dirname(name):
        return None
    beside = os.path.dirname(shutil.which(python) or python)
    folders = [beside, os.path.join(beside, "Scripts"), *os.get_exec_path()]
    found = shutil.which(name, path=os.pathsep.join(folders))
    return found and os.path.abspath(found)


def python_of_script(path: str) -> str | None:
    """The one that its first line gives by a full path. Raises CommandError if it is not Python."""
    with open(path, "rb") as file:
        start = file.read(1024)
    first = os.fsdecode(start.partition(b"\n")[0])
    if first.startswith("#!") and os.path.basename(first.rstrip()).startswith("python"):
        return first[2:].strip()
    # An installer writes a line for the shell if the path is long, and on Windows a program with a zip in it.
    if not ("python" in first or b"\n'''exec' " in start or path.lower().endswith(".exe")):
        raise CommandError(f"{path} is not a Python script; name the one that it runs")
    return None


def _python_in(environment: str) -> str:
    for place in _PLACES:
        if os.path.isfile(python := os.path.abspath(os.path.join(environment, place))):
            return python
    raise CommandError(f"the environment {environment} has no working Python; make it again, or name another")


def _is_trusted(environment: Path) -> bool:
    """Anyone can put a .venv in /tmp, which is above many a folder."""
    return sys.platform == "win32" or environment.lstat().st_uid in (0, os.geteuid())
