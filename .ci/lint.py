"""Runs ruff on everything, and mypy and import-linter on the source. Arguments name platforms for mypy."""

import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
PACKAGES = PYPROJECT["tool"]["setuptools"]["package-dir"].values()


def passes(*arguments: str, folder: Path = ROOT) -> bool:
    environment = os.environ | {"PYTHONPATH": str(folder)} if folder != ROOT else None
    return subprocess.call([sys.executable, *arguments], cwd=folder, env=environment) == 0


def main() -> int:
    results = [passes("-m", "ruff", "check", "."), passes("-m", "ruff", "format", "--check", ".")]
    # Neither tool can follow the mapping of our folders to `hitstop.*`, so give them the installed layout.
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for package in PACKAGES:
            shutil.copytree(ROOT / package, folder / "hitstop" / package)
        shutil.copy(ROOT / "pyproject.toml", folder)
        for platform in sys.argv[1:] or [sys.platform]:
            options = ["--platform", platform, "--cache-dir", str(ROOT / ".mypy_cache" / platform)]
            results.append(passes("-m", "mypy", *options, "hitstop", folder=folder))
        lint_imports = (
            "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"
        )
        results.append(passes("-c", lint_imports, folder=folder))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
