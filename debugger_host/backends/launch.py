"""A game that the host starts: its command line, its process and its end."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Protocol

from ...protocol.messages.session import LAUNCH_VARIABLE
from ...recording import seeding
from ..errors import CommandError
from .encoding import agree_on_encoding
from .families import Family, agent_file
from .pipes import OutputPipes, output_pipes
from .standard_input import StandardInput

_POLITE_SECONDS = 0.3
_WINDOWS_CTRL_C = 0xC000013A


Environment = dict[str, str | None]  # changes to the one that is inherited; None removes a name


class Child(Protocol):
    def wait(self) -> int:
        """Called once, on a thread of its own."""

    def end(self, *, forcefully: bool) -> None: ...


class Playable(Protocol):
    """A recording; see `Replay`."""

    name: str
    root: str
    ticks: int
    notes: dict[str, list[Any]]

    def describe(self) -> str: ...
    def flags(self) -> list[str]: ...
    def watch(self, pid: int) -> None: ...
    def close(self) -> None: ...


def agent_script() -> str:
    """With `-m`, Python's own runpy would import a `types.py` of the game's before the agent could run."""
    return agent_file("__main__.py")


@dataclass(frozen=True)
class LaunchPlan:
    target: list[str]  # SCRIPT or -m MODULE, and the game's arguments
    python: str = sys.executable  # if it is empty, `equipped` chooses one
    engine: str | None = None
    cwd: str | None = None
    env: Environment = field(default_factory=dict)
    python_arguments: list[str] = field(default_factory=list)
    has_agent: bool = True
    start_elsewhere: Callable[[list[str], Environment], Child] | None = None  # as in an editor's terminal
    records: bool = True
    record_file: str | None = None  # an absolute path
    replay: Playable | None = None
    agent: str = field(default_factory=agent_script)
    notice: str = ""  # for the user, as it starts

    def command(self, address: str, port: int) -> list[str]:
        if not self.has_agent:
            return [self.python, *self.python_arguments, *self.target]
        flags = ["+debuggerhostname", local_address(address), "+debuggerport", str(port)]
        flags += ["+debuggerengine", self.engine] if self.engine else []
        flags += ["+recordfile", self.record_file] if self.record_file else []
        flags += [] if self.records else ["+debuggerrecord", "off"]
        flags += [*self.replay.flags(), "+replaymode", "spawner"] if self.replay else []
        return [self.python, *self.python_arguments, self.agent, *self.target, *flags]

    def hash_seed(self) -> Environment:
        """A fresh one, which spares the game a restart. Only an editor's terminal knows its own variables."""
        former = {**os.environ, **self.env}.get(seeding.VARIABLE)
        if not (self.has_agent and self.records) or seeding.is_fixed(former) or self.start_elsewhere:
            return {}
        return {**seeding.seed_variables(former)}


def local_address(bound: str) -> str:
    """What a game on this machine dials."""
    return "127.0.0.1" if bound == "0.0.0.0" else bound


def environment_with(changes: Environment) -> dict[str, str]:
    return {name: value for name, value in {**os.environ, **changes}.items() if value is not None}


def new_launch() -> str:
    """The token by which the host knows a process when it joins."""
    return os.urandom(8).hex()


class Process:
    def __init__(
        self, plan: LaunchPlan, on_output: Callable[[str, str], None], on_notice: Callable[[str], None]
    ) -> None:
        self.plan = plan
        self.token = new_launch()
        self.was_killed = False
        self.ended: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._on_output, self._on_notice = on_output, on_notice
        self._pipes: OutputPipes | None = None  # a game in an editor's terminal has none
        self.input: StandardInput | None = None  # nor this, and a replay has no use for it

    def start(self, address: str, port: int) -> None:
        start = self.plan.start_elsewhere or self._start_here
        env = self.plan.env | self.plan.hash_seed() | {LAUNCH_VARIABLE: self.token}
        self._child = start(self.plan.command(address, port), env)
        threading.Thread(target=self._wait, args=(asyncio.get_running_loop(),), daemon=True).start()

    @property
    def pid(self) -> int:
        """0 in an editor's terminal."""
        return self._child.popen.pid if isinstance(self._child, Family) else 0

    def _start_here(self, command: list[str], env: Environment) -> Child:
        environment = environment_with(env)
        takes_input = self.plan.has_agent and not self.plan.replay  # only the agent can tell that it waits
        encoding = agree_on_encoding(environment, self.plan.python_arguments, has_agent=self.plan.has_agent)
        stdin = subprocess.PIPE if takes_input else subprocess.DEVNULL
        try:
            # It gets no terminal, so it can neither draw on ours nor take our keys.
            with output_pipes() as (files, ends):
                child = Family(command, cwd=self.plan.cwd, env=environment, stdin=stdin, **ends)
        except (OSError, ValueError) as error:
            raise CommandError(f"cannot start {command[0]}: {error}") from error
        if child.popen.stdin:
            self.input = given = StandardInput(child.popen.stdin, encoding)
            self.ended.add_done_callback(lambda _: given.close())
        if replay := self.plan.replay:
            replay.watch(child.popen.pid)
            self.ended.add_done_callback(lambda _: replay.watch(0))
        self._pipes = OutputPipes(files, encoding, self._on_output, self._on_notice)
        return child

    def _wait(self, loop: asyncio.AbstractEventLoop) -> None:
        code = 1  # should the wait itself fail, whoever waits for the end must still hear of one
        try:
            code = self._child.wait()
        finally:
            with suppress(RuntimeError):  # the host has gone first
                loop.call_soon_threadsafe(self.ended.set_result, code)

    def drain(self) -> None:
        if self._pipes:
            self._pipes.drain()

    def stop_reading(self) -> None:
        if self._pipes:
            self._pipes.close()

    async def kill(self) -> None:
        if self.ended.done():
            return
        self.was_killed = True
        # SDL turns SIGTERM into an event, which a stopped game never reads. A replay has nothing to save.
        for forcefully in (True,) if self.plan.replay else (False, True):
            self._child.end(forcefully=forcefully)
            await asyncio.wait([self.ended], timeout=_POLITE_SECONDS)
        await asyncio.shield(self.ended)


def describe_end(returncode: int) -> tuple[int, str]:
    """The exit code as a shell gives it, and words for a signal or a crash."""
    if returncode == _WINDOWS_CTRL_C:
        return 128 + signal.SIGINT, "was ended by Ctrl-C"
    if returncode >> 28 == 0xC:  # Windows has no signals, but ends a crashed process with such a status
        return returncode, f"crashed with status 0x{returncode:08X}"
    if returncode >= 0:
        return returncode, ""
    name = next((each.name for each in signal.Signals if each == -returncode), f"signal {-returncode}")
    return 128 - returncode, f"was killed by {name} ({signal.strsignal(-returncode)})"
