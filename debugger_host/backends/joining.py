"""`hitstop attach`: has a Python that is already running load the agent, through `sys.remote_exec`."""

import os
import shutil
from pathlib import Path
from typing import NamedTuple

import psutil

from ...protocol.key import load_key
from ..errors import CommandError
from ..text import safe_line
from .equipping import say_on_console
from .interpreters import is_our_python
from .launch import local_address
from .lending import Python, inspect_python, lend_agent, loading_lent, run_quietly

_ASK = """
import sys
try:
    sys.remote_exec(int(sys.argv[1]), sys.argv[2])
except PermissionError:
    sys.exit("the system does not let one process debug another here; on Linux, see kernel.yama.ptrace_scope")
except Exception as error:
    sys.exit(str(error))
"""
_JOIN = "__import__('hitstop.game_agent').game_agent._join_on_request({!a}, {}, {!a})\n"


class RunningGame(NamedTuple):
    pid: int
    python: Python
    prelude: str  # which loads a lent copy, if it has not our Python


async def find_running_game(pid: int) -> RunningGame:
    """Raises CommandError."""
    try:
        executable = _python_of(psutil.Process(pid))
    except psutil.NoSuchProcess as error:
        raise CommandError(f"there is no process {pid}") from error
    except psutil.Error as error:
        raise CommandError(f"the system does not let us look at process {pid}") from error
    python = await inspect_python([executable])
    if python.version < (3, 14):
        raise CommandError(
            f"process {pid} runs {python.name}, and `attach` needs 3.14 or later; start it with `hitstop run`"
        )
    if is_our_python(executable):
        return RunningGame(pid, python, "")
    agent = Path(await lend_agent(python, say_on_console))
    return RunningGame(pid, python, loading_lent(agent.parent.parent))


def _python_of(process: psutil.Process) -> str:
    """The environment's link if that can be found, since the system names only the file behind it."""
    file = process.exe()
    if not os.path.basename(file).lower().startswith("python"):  # we are about to run it
        raise CommandError(safe_line(f"process {process.pid} is {file}, which is not Python"))
    if process.username() != psutil.Process().username():  # it could not read the key
        raise CommandError(f"process {process.pid} is another user's")
    word = next(iter(process.cmdline()), file)
    path = os.path.join(process.cwd(), word) if os.path.dirname(word) else word
    link = shutil.which(path, path=process.environ().get("PATH"))
    return link if link and os.path.realpath(link) == os.path.realpath(file) else file


async def invite(game: RunningGame, folder: str, address: str, port: int) -> None:
    """The game reads a file in that folder when its main thread next runs Python. Raises CommandError."""
    script = Path(folder, "join.py")
    join = _JOIN.format(local_address(address), port, load_key())
    script.write_text(game.prelude + join)
    command = [game.python.executable, "-I", "-S", "-c", _ASK, str(game.pid), str(script)]
    await run_quietly(command, f"cannot attach to process {game.pid}")
