"""The source tree, as pyproject.toml describes it."""

import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = tuple(PYPROJECT["tool"]["setuptools"]["package-dir"].values())
