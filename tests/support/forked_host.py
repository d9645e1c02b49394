"""A host process that is forked from one which has its modules imported already.

Starting and ending Python costs a host far more than all that a short test asks of it. The agent's tests
need many hosts, and do not test how one starts.
"""

import gc
import multiprocessing
import os
import subprocess
import sys
from functools import cache

CAN_FORK = sys.platform == "linux"


@cache
def _forks():
    from .source import ROOT  # not at the top, since each fork imports this module

    paths = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / "debugger_host").rglob("*.py"))
    unneeded = {"tui", "dap", "__init__", "__main__", "windows_pipes"}
    modules = [".".join(("hitstop", *path.parts)) for path in paths if unneeded.isdisjoint(path.parts)]
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([*sorted(modules), "hitstop.protocol.connection", "psutil", "pkgutil"])
    return context


def _be_the_host(arguments, folder, env, commands, events):
    gc.freeze()  # or the first collection would copy every inherited page
    from hitstop.debugger_host.cli import main

    for number, pipe in enumerate((commands, events)):
        os.dup2(pipe.fileno(), number)
        pipe.close()
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["hitstop", *arguments]
    main()


def _as_file(pipe, mode):
    with pipe:
        return open(os.dup(pipe.fileno()), mode)


class ForkedHost:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, arguments, folder, env):
        commands, stdin = _forks().Pipe(duplex=False)
        stdout, events = _forks().Pipe(duplex=False)
        with commands, events:
            self._process = _forks().Process(
                target=_be_the_host, args=(arguments, folder, env, commands, events)
            )
            self._process.start()
        self.pid = self._process.pid
        self.stdin, self.stdout = _as_file(stdin, "wb"), _as_file(stdout, "rb")

    def send_signal(self, number):
        os.kill(self.pid, number)

    def terminate(self):
        self._process.terminate()

    def kill(self):
        self._process.kill()

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self._process.exitcode is None:
            raise subprocess.TimeoutExpired("hitstop", timeout)
        return self._process.exitcode
