"""A spawner's processes, as the system knows them. Each has a folder, whose name is its own."""

import os
import shutil
import signal
import struct
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from .....protocol.messages.session import LAUNCH_VARIABLE
from .....recording import seeding
from .....recording.header import Header
from ....runtime.cpython.forking import adopt_orphans
from ....runtime.flags import Flags
from ....runtime.project import AGENT_SCRIPT
from ....runtime.threads import spawn
from .orders import MAY_FORK, ORDERS_PIPE, PROGRESS, PROGRESS_FILE, News, Order, Report, receive, send

if TYPE_CHECKING:
    from subprocess import Popen


class Forked(BaseException):
    """Leads a new replay out of the spawner's code."""

    def __init__(self, folder: str) -> None:
        self.folder = folder


def flags_of_replay(spawners: Flags, folder: str) -> Flags:
    return Flags(spawners.values | {"+replaymode": "spawned", "+replayfolder": folder})


def fork_unseen() -> int:
    """Before Python 3.13 `threading` forgets its locks in a child, and would then not read them."""
    if sys.platform != "linux":
        raise NotImplementedError
    locks = set(getattr(threading, "_shutdown_locks", ()))
    if not (pid := os.fork()):
        getattr(threading, "_shutdown_locks", set()).update(locks)
    return pid


def program_for(header: Header, flags: Flags, launch: str) -> tuple[list[str], dict[str, str]]:
    """The command and environment of a Python like the recorded one."""
    words = [word for pair in flags.values.items() for word in pair]
    seed = seeding.seed_variables(os.environ.get(seeding.VARIABLE), header.hash_seed)
    command = [sys.executable, *header.python_options, AGENT_SCRIPT, *header.arguments, *words]
    return command, os.environ | seed | {LAUNCH_VARIABLE: launch}


class Process:
    def __init__(self, name: str, pid: int, orders: int, program: "Popen[bytes] | None" = None) -> None:
        self.name, self.pid, self.orders, self.program = name, pid, orders, program
        self.has_ended = False  # so its id may be another's by now

    def tell(self, order: Order) -> None:
        send(self.orders, order)

    def kill(self) -> None:
        if self.program:
            self.program.kill()
        elif sys.platform == "linux" and not self.has_ended:
            with suppress(ProcessLookupError):
                os.kill(self.pid, signal.SIGKILL)


class Processes:
    """All are the spawner's own children, however they were forked, so it alone ends and reaps them.

    Their standard input is a pipe that only the spawner holds open, so they hear of its end. A program gets
    its orders there too. Their standard output is the pipe for reports.
    """

    def __init__(
        self, flags: Flags, header: Header, home: str, on_report: Callable[[Report], object]
    ) -> None:
        self._flags, self._header, self._home = flags, header, home
        self._by_pid: dict[int, Process] = {}
        self._lifeline, self._reports = os.pipe(), os.pipe()
        if MAY_FORK:
            adopt_orphans()

        def listen() -> None:
            for fields in receive(self._reports[0]):
                with suppress(TypeError):
                    on_report(Report(*fields))

        spawn(listen)

    def start(self, name: str) -> Process:
        """A replay at the run's start, which waits for an order. Raises OSError, and in a fork `Forked`."""
        os.mkdir(folder := os.path.join(self._home, name))
        if sys.platform == "linux" and MAY_FORK:
            os.mkfifo(os.path.join(folder, ORDERS_PIPE), 0o600)
            if pid := fork_unseen():
                return self.adopt(name, pid)
            os.dup2(self._lifeline[0], 0)
            os.dup2(self._reports[1], 1)
            for descriptor in (*self._lifeline, *self._reports, *(it.orders for it in self._by_pid.values())):
                os.close(descriptor)
            os.environ[LAUNCH_VARIABLE] = name
            raise Forked(folder)
        import subprocess

        command, env = program_for(self._header, flags_of_replay(self._flags, folder), name)
        reading, writing = os.pipe()
        try:
            program = subprocess.Popen(command, stdin=reading, stdout=self._reports[1], env=env)
        except OSError:
            os.close(writing)
            raise
        finally:
            os.close(reading)
        process = self._by_pid[program.pid] = Process(name, program.pid, writing, program)
        return process

    def adopt(self, name: str, pid: int) -> Process:
        """A fork. Raises OSError, and has then ended it."""
        if sys.platform != "linux":
            raise NotImplementedError
        try:  # for reading too, so that an order can wait there for a fork that has not opened it yet
            orders = os.open(os.path.join(self._home, name, ORDERS_PIPE), os.O_RDWR | os.O_NONBLOCK)
        except OSError:
            Process(name, pid, -1).kill()
            raise
        process = self._by_pid[pid] = Process(name, pid, orders)
        return process

    def reap(self) -> None:
        """Each that has ended is then reported."""
        for process in self._by_pid.values():
            if process.program and not process.has_ended and process.program.poll() is not None:
                self._tell_end(process.pid, process.program.returncode)
        if sys.platform == "linux" and MAY_FORK:
            with suppress(ChildProcessError):
                while (status := os.waitpid(-1, os.WNOHANG))[0]:
                    self._tell_end(status[0], os.waitstatus_to_exitcode(status[1]))

    def _tell_end(self, pid: int, returncode: int) -> None:
        if pid in self._by_pid:
            self._by_pid[pid].has_ended = True
        send(self._reports[1], Report(News.ENDED, pid=pid, returncode=returncode))

    def forget(self, pid: int) -> Process | None:
        """After the report of its end."""
        if process := self._by_pid.pop(pid, None):
            process.has_ended = True
            os.close(process.orders)
            shutil.rmtree(os.path.join(self._home, process.name), ignore_errors=True)
        return process

    def progress_of(self, name: str) -> tuple[int, float] | None:
        with (
            suppress(OSError, struct.error),
            open(os.path.join(self._home, name, PROGRESS_FILE), "rb") as file,
        ):
            return PROGRESS.unpack(file.read())
        return None

    def close(self) -> None:
        """It returns when none is left that could write to a folder."""
        os.close(self._lifeline[1])
        for process in self._by_pid.values():
            process.kill()
            if process.program:
                process.program.wait()
        if sys.platform == "linux" and MAY_FORK:
            with suppress(ChildProcessError):
                while True:
                    os.wait()
