"""The conformance suite's engines. Each has `in_NAME.py` and `in_NAME.toml` in tests/games/engines."""

import ast
import shutil
import sys
import tomllib
from dataclasses import dataclass, field

import pytest

from .host import GAMES
from .needs import lacking, need_module
from .source import ROOT

FOLDER = GAMES / "engines"
GROUND = 0, 0, 200
_APART = ROOT / f".venv-{sys.version_info.major}.{sys.version_info.minor}-engines"


def python_apart():
    """That of tests/engines/requirements.txt. A test that uses it has the mark `apart`."""
    found = shutil.which("python", path=_APART / "bin") or shutil.which("python", path=_APART / "Scripts")
    return found or lacking("HITSTOP_EXTRAS=engines")


@dataclass(frozen=True)
class Subject:
    name: str
    module: str = ""  # in the tests' own environment. With none, the engine is in the one apart.
    game: str = ""  # the name of another engine, if that one's game serves
    launcher: list[str] = field(default_factory=list)  # the words before the game's file
    examples: dict[str, str] = field(default_factory=dict)  # modules of its own, each with an entity's class
    lacks: dict[str, str] = field(default_factory=dict)  # what the suite cannot ask of it, and why

    @property
    def python(self):
        if not self.module:
            return python_apart()
        need_module(self.module)
        return sys.executable

    def case(self, *values, label=None):
        marks = [] if self.module else [pytest.mark.apart]
        return pytest.param(self, *values, id=label or self.name, marks=marks)


SUBJECTS = [
    Subject(path.stem.removeprefix("in_"), **tomllib.loads(path.read_text("utf-8")))
    for path in sorted(FOLDER.glob("in_*.toml"))
]


def each_engine(*, having=None, named=None):
    chosen = [it for it in SUBJECTS if having not in it.lacks and named in (None, it.name)]
    return pytest.mark.parametrize("engine", [it.case() for it in chosen])


def journal(game, name):
    return ast.literal_eval(game.value(f"list(journal.{name})" if name == "steps" else f"journal.{name}"))
