"""Packages, lints or tests the VS Code extension; `dev.py` calls this. It needs Node.js 20 and npm."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
SERVER = ROOT / "tests/editors/code-server"
_BUILT_TERMINAL = "node-pty@1.2.0-beta.15"  # the release that code-server names would have to be compiled
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))


def npm(folder: Path, *words: str) -> None:
    program = shutil.which("npm") or sys.exit("the extension needs Node.js and its npm")
    subprocess.run([program, *words], cwd=folder, check=True)


def install(folder: Path, *options: str) -> None:
    """Again only once package.json has changed. No package's own script is run."""
    stamp, wanted = folder / "node_modules/.installed", (folder / "package.json").read_bytes()
    if not stamp.exists() or stamp.read_bytes() != wanted:
        npm(folder, "install", "--ignore-scripts", "--no-save", "--loglevel=error", *options)
        stamp.write_bytes(wanted)


def build_wheel() -> None:
    """From a copy, since setuptools would also pack what an earlier build has left."""
    with TemporaryDirectory() as folder:
        for package in PYPROJECT["tool"]["setuptools"]["package-dir"].values():
            shutil.copytree(
                ROOT / package, Path(folder, package), ignore=shutil.ignore_patterns("__pycache__")
            )
        for name in ("pyproject.toml", "README.md"):
            shutil.copy(ROOT / name, folder)
        options = ["--quiet", "--disable-pip-version-check", "--no-deps", "--wheel-dir", str(HERE / "wheel")]
        subprocess.run([sys.executable, "-m", "pip", "wheel", *options, folder], check=True)


def package() -> None:
    install(HERE)
    for name in ("out", "wheel"):
        shutil.rmtree(HERE / name, ignore_errors=True)
    build_wheel()
    npm(HERE, "run", "--silent", "compile")
    npm(HERE, "run", "--silent", "package")


def lint() -> None:
    install(HERE)
    npm(HERE, "run", "--silent", "lint")


def test() -> None:
    package()
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "-r", str(SERVER.parent / "requirements.txt")], check=True)
    install(SERVER)
    install(SERVER / "node_modules/code-server/lib/vscode", "--omit=dev", _BUILT_TERMINAL)
    pytest = [sys.executable, "-m", "pytest", "-m", "editor", "tests/editors", *sys.argv[2:]]
    subprocess.run(pytest, cwd=ROOT, check=True)


if __name__ == "__main__":
    try:
        {"package": package, "lint": lint, "test": test}[sys.argv[1]]()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
