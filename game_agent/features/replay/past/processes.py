"""A spawner's replays. Each is a fork where that is safe, and otherwise a new Python."""

import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from .....protocol.messages.session import LAUNCH_VARIABLE
from .....recording import seeding
from .....recording.header import Header
from ....runtime import descriptors
from ....runtime.flags import Flags
from ....runtime.threads import spawn

if TYPE_CHECKING:
    from subprocess import Popen

# macOS's libraries do not survive a fork, and Windows has none.
MAY_FORK = sys.platform == "linux" and os.environ.get("HITSTOP_FORKS") != "off"
_AGENT = os.path.abspath(os.path.join(__file__, *[os.pardir] * 4, "__main__.py"))


class Order(NamedTuple):
    launch: str
    tick: int  # at whose end the replay is to join the host
    folder: str

    def flags(self, spawners: Flags) -> Flags:
        own = {"+replaymode": "replay", "+replayfolder": self.folder, "+replayhold": str(self.tick)}
        return Flags(spawners.values | own)


def fork_unseen() -> int:
    """Before Python 3.13 `threading` forgets its locks in a child, and would then not read them."""
    assert sys.platform == "linux"
    locks = set(getattr(threading, "_shutdown_locks", ()))
    if not (pid := os.fork()):
        getattr(threading, "_shutdown_locks", set()).update(locks)
    return pid


def program_for(header: Header, flags: Flags, launch: str) -> tuple[list[str], dict[str, str]]:
    """The command and environment of a Python like the recorded one."""
    words = [word for pair in flags.values.items() for word in pair]
    seed = seeding.seed_variables(os.environ.get(seeding.VARIABLE), header.hash_seed)
    command = [sys.executable, *header.python_options, _AGENT, *header.arguments, *words]
    return command, os.environ | seed | {LAUNCH_VARIABLE: launch}


class Processes:
    """A replay's standard input is a pipe that only the spawner holds open, so it hears of that one's end."""

    def __init__(self, flags: Flags, header: Header) -> None:
        self._flags, self._header = flags, header
        self._forks: dict[str, int] = {}
        self._programs: dict[str, Popen[bytes]] = {}
        self._lifeline = os.pipe()

    def start_for(self, tick: int) -> int:
        """The tick from which a replay to that one would set out."""
        return 0

    def start(self, order: Order) -> bool:
        """True in the new process, if that is a fork. Raises OSError."""
        if sys.platform == "linux" and MAY_FORK:
            if pid := fork_unseen():
                self._forks[order.launch] = pid
                return False
            os.dup2(self._lifeline[0], 0)
            for descriptor in self._lifeline:
                os.close(descriptor)
            os.environ[LAUNCH_VARIABLE] = order.launch
            return True
        import subprocess

        command, env = program_for(self._header, order.flags(self._flags), order.launch)
        self._programs[order.launch] = subprocess.Popen(command, stdin=self._lifeline[0], env=env)
        return False

    def end(self, launch: str) -> None:
        if program := self._programs.get(launch):
            program.kill()
        elif sys.platform == "linux" and launch in self._forks:
            os.kill(self._forks[launch], signal.SIGKILL)

    def ended(self) -> Iterator[tuple[str, int]]:
        """Each once, with its return code."""
        for launch, program in list(self._programs.items()):
            if program.poll() is not None:
                yield launch, self._programs.pop(launch).returncode
        if sys.platform == "linux":
            for launch, pid in list(self._forks.items()):
                if (status := os.waitpid(pid, os.WNOHANG))[0]:
                    del self._forks[launch]
                    yield launch, os.waitstatus_to_exitcode(status[1])


def leave_spawner() -> None:
    """In a replay, before the game's first line: it ends with its spawner, and prints only over its link."""
    with descriptors.high_numbers():
        lifeline = os.dup(0)
    descriptors.keep(lifeline)
    with open(os.devnull, "r+b") as nothing:
        for descriptor in (0, 1, 2):
            os.dup2(nothing.fileno(), descriptor)
    read, exit_at_once = os.read, os._exit  # before the gate stands in for them

    def await_end() -> None:
        with suppress(OSError):
            read(lifeline, 1)
        exit_at_once(1)

    spawn(await_end)
