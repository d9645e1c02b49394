"""A game in the editor's terminal.

Editors type a `runInTerminal` request, its `env` too, into a shell, where any user can read it. So the
request only starts `terminal_runner.py`, which gets the rest over a private socket or pipe.
"""

import json
import sys
from contextlib import suppress
from multiprocessing.connection import Client, Listener
from pathlib import Path

import psutil

from ..backends.launch import Child, Environment
from .session import Session

_RUNNER = Path(__file__).with_name("terminal_runner.py")
_LOST = 1  # the exit code when the runner never ran the game, or died with its terminal


class Terminal:
    def __init__(self, session: Session, kind: str, folder: str) -> None:
        self._session, self._kind, self._folder = session, kind, folder

    def start(self, command: list[str], env: Environment) -> Child:
        child = _Child(json.dumps([command, env, self._folder]).encode())
        self.opening = self._session.debugger.spawn(self._open(child))
        return child

    async def _open(self, child: "_Child") -> None:
        command = [sys.executable, "-I", "-S", str(_RUNNER), child.address]
        try:
            await self._session.ask(
                "runInTerminal", kind=self._kind, title="Hitstop", cwd=self._folder, args=command
            )
        except Exception:
            child.end(forcefully=True)
            raise


class _Child:
    def __init__(self, order: bytes) -> None:
        self._order = order
        self._listener = Listener()
        self.address = str(self._listener.address)
        self._family: list[psutil.Process] = []
        self._is_unwanted = False

    def wait(self) -> int:
        with suppress(OSError, EOFError, ValueError):
            with self._listener:
                runner = self._listener.accept()
            with runner:
                runner.recv_bytes(0)  # on Windows any user may read a pipe, but only we may write to it
                runner.send_bytes(self._order)
                self._adopt(int(runner.recv_bytes(32)))
                return int(runner.recv_bytes(32))
        psutil.wait_procs(self._family[:1])
        return _LOST

    def _adopt(self, pid: int) -> None:
        with suppress(psutil.Error):
            self._family = [psutil.Process(pid)]
        if self._is_unwanted:
            self.end(forcefully=True)

    def end(self, *, forcefully: bool) -> None:
        self._is_unwanted = True
        if not self._family:
            with suppress(OSError):  # wakes `wait`, if no runner has come
                Client(self.address).close()
            return
        with suppress(psutil.Error):
            self._family += self._family[0].children(recursive=True)
        for process in dict.fromkeys(self._family):
            with suppress(psutil.Error):
                if forcefully:
                    process.kill()
                else:
                    process.terminate()
