"""A game that the host starts: its process, its output and its end."""

import asyncio
import codecs
import locale
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO

from ..protocol.messages.session import LAUNCH_VARIABLE
from .errors import CommandError

_POLITE_SECONDS = 0.3
_PIPE_BYTES = 64 * 1024


@dataclass(frozen=True)
class LaunchPlan:
    target: list[str]  # SCRIPT or -m MODULE, and the game's arguments
    python: str = sys.executable
    engine: str | None = None
    cwd: str | None = None
    env: dict[str, str] = field(default_factory=dict)  # added to the host's
    python_arguments: list[str] = field(default_factory=list)

    def command(self, address: str, port: int) -> list[str]:
        flags = [
            "+debuggerhostname",
            "127.0.0.1" if address == "0.0.0.0" else address,
            "+debuggerport",
            str(port),
        ]
        flags += ["+debuggerengine", self.engine] if self.engine else []
        return [self.python, *self.python_arguments, "-m", "hitstop.game_agent", *self.target, *flags]


class Process:
    """It gets no terminal and a session of its own, so it can neither draw on ours nor take our keys."""

    def __init__(self, plan: LaunchPlan, on_output: Callable[[str, str], None]) -> None:
        self.plan = plan
        self.token = secrets.token_hex(8)
        self.was_killed = False
        self.ended: asyncio.Future[int] = asyncio.get_running_loop().create_future()
        self._on_output = on_output
        self._pipes: list[_Pipe] = []

    def start(self, address: str, port: int) -> None:
        try:
            self._popen = subprocess.Popen(
                self.plan.command(address, port),
                cwd=self.plan.cwd,
                env=os.environ | self.plan.env | {LAUNCH_VARIABLE: self.token},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except (OSError, ValueError) as error:
            raise CommandError(f"cannot start {self.plan.python}: {error}") from error
        for name, pipe in (("stdout", self._popen.stdout), ("stderr", self._popen.stderr)):
            assert pipe
            self._pipes.append(_Pipe(pipe, name, self._on_output))
        threading.Thread(target=self._wait, args=(asyncio.get_running_loop(),), daemon=True).start()

    def _wait(self, loop: asyncio.AbstractEventLoop) -> None:
        code = self._popen.wait()
        with suppress(RuntimeError):  # the host has gone first
            loop.call_soon_threadsafe(self.ended.set_result, code)

    def drain(self) -> None:
        """Take what the game has printed so far, so that it shows before what happened next."""
        for pipe in self._pipes:
            pipe.drain()

    async def kill(self) -> None:
        if self.ended.done():
            return
        self.was_killed = True
        if sys.platform == "win32":
            self._popen.kill()
        else:
            # SDL turns SIGTERM into an event, which a stopped game never reads.
            for number in (signal.SIGTERM, signal.SIGKILL):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._popen.pid, number)
                await asyncio.wait([self.ended], timeout=_POLITE_SECONDS)
        await asyncio.shield(self.ended)


def describe_end(returncode: int) -> tuple[int, str]:
    """The exit code as a shell gives it, and the signal's story if there was one."""
    if returncode >= 0:
        return returncode, ""
    name = next((each.name for each in signal.Signals if each == -returncode), f"signal {-returncode}")
    return 128 - returncode, f"was killed by {name} ({signal.strsignal(-returncode)})"


class _Pipe:
    def __init__(self, file: IO[bytes], name: str, on_output: Callable[[str, str], None]) -> None:
        self._file, self._name, self._on_output = file, name, on_output
        self._decoder = codecs.getincrementaldecoder(locale.getpreferredencoding(False))("replace")
        self._loop = asyncio.get_running_loop()
        if sys.platform == "win32":  # its event loop cannot watch a pipe that Popen made
            threading.Thread(target=self._read_until_closed, daemon=True).start()
        else:
            os.set_blocking(file.fileno(), False)
            self._loop.add_reader(file, self.drain)

    def drain(self) -> None:
        if sys.platform != "win32" and not self._file.closed:
            with suppress(BlockingIOError):
                data = os.read(self._file.fileno(), _PIPE_BYTES)
                if not data:
                    self._loop.remove_reader(self._file)
                    self._file.close()
                self._take(data)

    def _read_until_closed(self) -> None:
        with suppress(RuntimeError), self._file:
            while data := os.read(self._file.fileno(), _PIPE_BYTES):
                self._loop.call_soon_threadsafe(self._take, data)

    def _take(self, data: bytes) -> None:
        if text := self._decoder.decode(data, final=not data):
            self._on_output(self._name, text)
