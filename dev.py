"""Sets up a virtual environment, then runs the demo, the tests, the linters or a benchmark in it.

`vscode` builds editors/vscode/hitstop.vsix.
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / f".venv-{sys.version_info.major}.{sys.version_info.minor}"
ENGINES = ROOT / "tests/engines/requirements.txt"
EXTENSION = str(ROOT / "editors/vscode/tasks.py")
WORKERS = (os.cpu_count() or 1) + 2  # at any moment, some tests only wait
TASKS = {  # the extras that each needs, and what it runs
    "demo": ("demo", ["-m", "hitstop.debugger_host", "demo"]),
    "test": ("test", ["-m", "pytest", "-n", str(WORKERS)]),
    "lint": ("lint", [str(ROOT / ".ci" / "lint.py")]),
    "vscode": ("", [EXTENSION, "package"]),
    "vscode-lint": ("", [EXTENSION, "lint"]),
    "vscode-test": ("test", [EXTENSION, "test"]),
    "bench": ("test,peers,bench", ["-m", "benchmarks"]),
}


def python_of(environment: Path) -> str:
    return str(environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(environment: Path, listing: Path, *words: str) -> None:
    """Again only once the file that lists the packages has changed."""
    if not Path(python_of(environment)).exists():
        venv.create(environment, with_pip=True)
    stamp = environment / hashlib.sha256(listing.read_bytes() + repr(words).encode()).hexdigest()
    if not stamp.exists():
        print(f"installing into {environment.name} ...", file=sys.stderr)
        python = python_of(environment)
        if environment == ENVIRONMENT:
            subprocess.run([python, "-I", ROOT / "debugger_host/backends/wheels.py"], stdout=sys.stderr)
        subprocess.run([python, "-m", "pip", "install", "-q", "--prefer-binary", *words], check=True)
        stamp.touch()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this is what an older Python runs first)
        sys.exit("Hitstop needs Python 3.11 or later")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(f"usage: python3 dev.py {'|'.join(TASKS)} [ARGUMENTS...]")
    extras, command = TASKS[sys.argv[1]]
    if not extras:
        return subprocess.call([sys.executable, *command], cwd=ROOT)
    wanted = [*extras.split(","), *filter(None, os.environ.get("HITSTOP_EXTRAS", "").split(","))]
    if "engines" in wanted:
        install(Path(f"{ENVIRONMENT}-engines"), ENGINES, "-r", str(ENGINES))
    own = ",".join(name for name in wanted if name != "engines")
    install(ENVIRONMENT, ROOT / "pyproject.toml", "-e", f"{ROOT}[{own}]")
    return subprocess.call([python_of(ENVIRONMENT), *command, *sys.argv[2:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
