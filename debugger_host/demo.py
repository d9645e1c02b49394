"""`hitstop demo`: a scratch copy of the game that ships in the package, under the debugger."""

import argparse
import asyncio
import os
import secrets
import shutil
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from ..protocol.errors import LocalError
from .backends.launch import LaunchPlan
from .backends.terminals import is_terminal
from .hosting import DEFAULT_BREAKPOINTS, Face, host, plan_for
from .model.debugger import Debugger
from .tour import Tour

_INPUT_SECONDS = 1.0  # for an open pipe to show that it holds commands


def run_demo(options: argparse.Namespace) -> int:
    os.environ.setdefault("HITSTOP_KEY", secrets.token_hex(32))  # so that no key file is made
    make_face = Tour if _wants_tour(options) else None
    with TemporaryDirectory(prefix="hitstop-demo-", ignore_cleanup_errors=True) as folder:
        Path(folder, "demo").mkdir()
        for file in files("hitstop.demo").iterdir():
            if file.name.endswith(".py"):
                Path(folder, "demo", file.name).write_bytes(file.read_bytes())
        options.breakpoints = options.breakpoints or Path(folder, DEFAULT_BREAKPOINTS)
        named = options.python or sys.executable  # the demo is no project of the user's
        python = os.path.abspath(shutil.which(named) or named)
        plan = replace(plan_for(options, ["-m", "demo"], python), cwd=folder, env={"PYTHONSAFEPATH": ""})
        return _host(options, plan, make_face)


def _host(options: argparse.Namespace, plan: LaunchPlan, make_face: Callable[[Debugger], Face] | None) -> int:
    if options.port is None:
        with suppress(LocalError):  # the default port is in use, and any other will do
            return asyncio.run(host(options, plan, make_face))
        options.port = 0
    return asyncio.run(host(options, plan, make_face))


def _wants_tour(options: argparse.Namespace) -> bool:
    if options.json:
        return False
    return not is_terminal(1) if is_terminal(0) else not _has_input()


def _has_input() -> bool:
    """Reads stdin to find out, and passes the data on through a new pipe: Windows cannot peek at one."""
    if sys.stdin is None:
        return False
    source, (reading, writing) = os.dup(0), os.pipe()
    os.dup2(reading, 0)
    has_data, is_known = threading.Event(), threading.Event()

    def relay() -> None:
        with suppress(OSError), open(writing, "wb", buffering=0) as commands:
            while data := os.read(source, 4096):
                has_data.set()
                is_known.set()
                commands.write(data)
        is_known.set()

    threading.Thread(target=relay, daemon=True).start()
    is_known.wait(_INPUT_SECONDS)
    return has_data.is_set()
