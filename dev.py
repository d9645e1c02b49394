"""Sets up a virtual environment, then runs the demo, the tests, the linters or a benchmark in it."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / f".venv-{sys.version_info.major}.{sys.version_info.minor}"
PYTHON = str(ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
WORKERS = (os.cpu_count() or 1) + 2  # at any moment, some tests only wait
TASKS = {  # the extras that each needs, and what it runs
    "demo": ("demo", ["-m", "hitstop.debugger_host", "demo"]),
    "test": ("test", ["-m", "pytest", "-n", str(WORKERS)]),
    "lint": ("lint", [str(ROOT / ".ci" / "lint.py")]),
    "bench": ("test,peers,bench", ["-m", "benchmarks"]),
}


def install(extras: str) -> None:
    if not Path(PYTHON).exists():
        venv.create(ENVIRONMENT, with_pip=True)
    stamp = ENVIRONMENT / hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    if not stamp.exists():
        print(f"installing into {ENVIRONMENT.name} ...", file=sys.stderr)
        subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-e", f"{ROOT}[{extras}]"], check=True)
        stamp.touch()


def main() -> int:
    if sys.version_info < (3, 11):  # noqa: UP036  (this is what an older Python runs first)
        sys.exit("Hitstop needs Python 3.11 or later")
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(f"usage: python3 dev.py {'|'.join(TASKS)} [ARGUMENTS...]")
    extras, command = TASKS[sys.argv[1]]
    install(",".join(filter(None, [extras, os.environ.get("HITSTOP_EXTRAS")])))
    return subprocess.call([PYTHON, *command, *sys.argv[2:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main())
