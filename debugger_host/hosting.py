"""Runs a debugger under the terminal UI or line mode, from the first listen to the last goodbye."""

import argparse
import asyncio
import os
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from ..recording.saving import check_replaceable
from .backends.equipping import equipped
from .backends.launch import LaunchPlan
from .backends.terminals import is_terminal
from .features import make_debugger
from .line_mode import LineMode
from .model.debugger import Debugger
from .model.events import Event, Noticed
from .text import safe_lines

DEFAULT_PORT = 8000
DEFAULT_BREAKPOINTS = Path("breakpoints.txt")


class Face(Protocol):
    async def run(self) -> None:
        """Returns when the user leaves; it is cancelled when something else ends the host."""


def _wants_terminal_ui(options: argparse.Namespace) -> bool:
    return not options.json and is_terminal(0) and is_terminal(1) and os.environ.get("TERM") != "dumb"


def plan_for(options: argparse.Namespace, target: list[str], python: str) -> LaunchPlan:
    """Raises LocalError."""
    record_file = None if options.record is None else os.path.realpath(options.record)
    if record_file:
        check_replaceable(record_file)
    return LaunchPlan(target, python, options.engine, records=not options.no_record, record_file=record_file)


async def host(
    options: argparse.Namespace,
    plan: LaunchPlan | None,
    make_face: Callable[[Debugger], Face] | None = None,
    once_listening: Callable[[Debugger], Awaitable[None]] | None = None,
) -> int:
    plan = plan and await equipped(plan)
    has_ui = _wants_terminal_ui(options) and not make_face
    debugger = make_debugger(options.breakpoints or DEFAULT_BREAKPOINTS, holds_games=not has_ui)
    debugger.faults.catch_strays()
    face: Face
    if has_ui:
        from .tui import TerminalUi

        face = TerminalUi(debugger)
    else:
        face = make_face(debugger) if make_face else LineMode(debugger, as_json=options.json)
    loop = asyncio.get_running_loop()
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(debugger.has_quit.set))
    debugger.listen(options.bind, DEFAULT_PORT if options.port is None else options.port)
    try:
        if plan:
            debugger.launch(plan)
        if once_listening:
            await once_listening(debugger)
        await _show(face, debugger)
    finally:
        if has_ui:
            debugger.subscribe(_print_notice)  # such as where a crash's recording is kept
        await debugger.close()
    return debugger.exit_code


def _print_notice(event: Event) -> None:
    if isinstance(event, Noticed):
        with suppress(OSError):  # the terminal has gone
            print(safe_lines(event.as_text()), flush=True)


async def _show(face: Face, debugger: Debugger) -> None:
    showing, quitting = asyncio.create_task(face.run()), asyncio.create_task(debugger.has_quit.wait())
    await asyncio.wait([showing, quitting], return_when=asyncio.FIRST_COMPLETED)
    quitting.cancel()
    showing.cancel()
    await asyncio.wait([showing])  # so that a face can put the terminal back
    if not showing.cancelled():
        showing.result()
