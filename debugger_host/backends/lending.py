"""Lends the agent to a Python that is not ours, through the user's cache. Its environment is only read.

agents/cpython-314-KIND/site-packages/      the agent's libraries, for that kind of Python
agents/cpython-314-KIND/SOURCE/hitstop/     the agent, for each Hitstop that has been installed
"""

import ast
import asyncio
import os
import shutil
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from platformdirs import user_cache_path

from ..errors import CommandError
from ..text import safe_lines
from .launch import agent_script

Say = Callable[[str], object]

LIBRARIES = {  # by the name that the agent imports
    "cryptography": "cryptography>=43",
    "enet": "pyenet-vladfi>=1.3.20",
    "msgpack": "msgpack>=1.0",
    "platformdirs": "platformdirs>=4",
}
_PACKAGES = ("breakpoints", "game_agent", "protocol", "recording")
_ENTRIES = ("__main__.py", "features/children/startup/sitecustomize.py")  # which run before any import of it
_LOAD = """\
try:
    with open({0!a}, "rb") as _file:
        exec(compile(_file.read(), {0!a}, "exec"), {{"__file__": {0!a}}})
except Exception:  # a program that the game starts may have an old Python
    pass
"""
_OLDEST = (3, 11)
_STEPS_OF_PIP = ("Collecting ", "Building wheel for ", "Installing collected ")
_LAST_LINES = 15
# Any Python has to get through this, however old.
_PROBE = f"""
import sys
sys.path[:] = [entry for entry in sys.path if entry]
import platform
facts = [sys.executable, platform.python_implementation(), tuple(sys.version_info[:3])]
if sys.version_info >= {_OLDEST}:
    from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
    has_libraries = all(map(PathFinder.find_spec, {list(LIBRARIES)}))
    facts += [sys.implementation.cache_tag, EXTENSION_SUFFIXES[0] + platform.machine(), has_libraries]
print("\\nhitstop:" + repr(facts).encode("unicode_escape").decode())
"""


class Python(NamedTuple):
    executable: str
    implementation: str
    version: tuple[int, int, int]
    tag: str = ""
    native_kind: str = ""  # two Pythons that agree on it can load the same libraries
    has_libraries: bool = False

    @property
    def name(self) -> str:
        return f"{self.implementation.replace('CPython', 'Python')} {'.'.join(map(str, self.version))}"


async def inspect_python(command: list[str], cwd: str | None = None) -> Python:
    """Raises CommandError, also for one that cannot run the agent."""
    lines = await run_quietly([*command, "-B", "-c", _PROBE], f"{command[0]} does not run as Python", cwd=cwd)
    if not (answers := [line.removeprefix("hitstop:") for line in lines if line.startswith("hitstop:")]):
        raise CommandError(f"{command[0]} does not run as Python")
    python = Python(*ast.literal_eval(answers[-1].encode().decode("unicode_escape")))
    if python.implementation != "CPython" or python.version < _OLDEST:
        raise CommandError(f"{command[0]} is {python.name}, and a game needs CPython 3.11 or later")
    return python


async def lend_agent(python: Python, say: Say) -> str:
    """The script that starts a game with it. Raises CommandError."""
    source = Path(agent_script()).parent.parent
    files = sorted(path for name in _PACKAGES for path in (source / name).rglob("*.py"))
    kind = f"{python.tag}-{_digest([python.native_kind, LIBRARIES])}"
    home = user_cache_path("hitstop", appauthor=False) / "agents" / kind
    stamps = [(str(path), (it := path.stat()).st_mtime_ns, it.st_size) for path in files]
    copy = home / _digest([str(home), _LOAD, stamps])
    try:
        if not (python.has_libraries or (home / "site-packages").exists()):
            say(f"installing the agent's libraries for {python.name}, once, into {home}")
            with _made_whole(home / "site-packages") as folder:
                await _install_libraries(python, folder, say)
        if not copy.exists():
            say(f"preparing the agent for {python.name}")
            with _made_whole(copy) as folder:
                await _copy_agent(python, source, folder / "hitstop", loading_lent(copy / "hitstop"))
    except OSError as error:
        raise CommandError(f"cannot keep the agent for {python.name} in {home}: {error}") from error
    return str(copy / "hitstop" / "game_agent" / "__main__.py")


def loading_lent(package: Path) -> str:
    """The lines that make that copy importable; see `game_agent/lent.py`."""
    return _LOAD.format(str(package / "__init__.py"))


async def _install_libraries(python: Python, folder: Path, say: Say) -> None:
    """Our pip does it, since an environment may have none."""
    wheels = [python.executable, "-I", "-S", str(Path(__file__).with_name("wheels.py"))]
    await run_quietly(wheels, f"{python.name} cannot tell its platform", on_line=say)
    pip = [sys.executable, "-I", "-m", "pip", "--python", python.executable, "install", "--no-user"]
    await run_quietly(
        [*pip, "--no-input", "--prefer-binary", "--target", str(folder), *LIBRARIES.values()],
        f"pip could not install the agent's libraries for {python.name}. It needs the network this once",
        on_line=lambda line: line.startswith(_STEPS_OF_PIP) and say(f"  {safe_lines(line)}"),
        PIP_REQUIRE_VIRTUALENV="0",
        PIP_DISABLE_PIP_VERSION_CHECK="1",
    )


async def _copy_agent(python: Python, source: Path, package: Path, prelude: str) -> None:
    for name in _PACKAGES:
        shutil.copytree(source / name, package / name, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "game_agent" / "lent.py").rename(package / "__init__.py")
    for entry in (package / "game_agent" / name for name in _ENTRIES):
        entry.write_bytes(prelude.encode() + entry.read_bytes())
    command = [python.executable, "-I", "-S", "-m", "compileall", "-q", str(package)]
    await run_quietly(command, f"{python.name} cannot compile the agent")


@contextmanager
def _made_whole(place: Path) -> Iterator[Path]:
    """It appears all at once, so a host that is ended meanwhile leaves no half of it."""
    place.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=place.parent, ignore_cleanup_errors=True) as scratch:
        yield (made := Path(scratch, place.name))
        try:
            made.rename(place)
        except OSError:
            if not place.exists():  # or another host was quicker
                raise


def _digest(value: object) -> str:
    return f"{zlib.crc32(ascii(value).encode()):08x}"


async def run_quietly(
    command: list[str], failure: str, *, cwd: str | None = None, on_line: Say | None = None, **variables: str
) -> list[str]:
    """Its lines. Raises CommandError, with `failure` and the last of them."""
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            limit=1 << 24,
        )
    except (OSError, ValueError) as error:
        raise CommandError(f"cannot start {command[0]}: {error}") from error
    assert process.stdout
    lines = []
    try:
        async for data in process.stdout:
            lines.append(data.decode(errors="replace").rstrip())
            if on_line:
                on_line(lines[-1])
    except BaseException:
        with suppress(ProcessLookupError):
            process.kill()
        raise
    finally:
        code = await process.wait()
    if code:
        raise CommandError(safe_lines("\n".join([f"{failure}:", *lines[-_LAST_LINES:]])))
    return lines
