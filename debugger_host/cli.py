"""The `hitstop` command."""

import argparse
import asyncio
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn, Protocol

from ..protocol.errors import LocalError
from ..protocol.key import load_key
from .debugger import Debugger
from .errors import CommandError
from .launch import LaunchPlan
from .line_mode import LineMode

_USAGE = """\
hitstop [OPTIONS]                                     wait for games on localhost:8000
       hitstop run [OPTIONS] (SCRIPT | -m MODULE) [ARGS...]  the same, and start this game
       hitstop demo [OPTIONS]                                the same, with the game that ships in the package
       hitstop dap                                           Debug Adapter Protocol on stdin and stdout
       hitstop key                                           print the key, for a game on another machine"""
_ACTIONS = ("run", "demo", "dap", "key")
DEFAULT_PORT = 8000
DEFAULT_BREAKPOINTS = Path("breakpoints.txt")


class Face(Protocol):
    async def run(self) -> None:
        """Returns when the user leaves; it is cancelled when something else ends the host."""


def main() -> NoReturn:
    options = _parse(sys.argv[1:])
    try:
        sys.exit(_act(options))
    except (LocalError, CommandError) as error:
        sys.exit(f"hitstop: {error}")


def _act(options: argparse.Namespace) -> int:
    if options.action == "key":
        print(load_key())
        return 0
    if options.action == "dap":
        from .dap import serve

        return serve()
    if options.action == "demo":
        from .demo import run_demo

        return run_demo(options)
    plan = LaunchPlan(options.target, options.python, options.engine) if options.action == "run" else None
    return asyncio.run(host(options, plan))


def wants_terminal_ui(options: argparse.Namespace) -> bool:
    return not options.json and os.isatty(0) and os.isatty(1) and os.environ.get("TERM") != "dumb"


async def host(
    options: argparse.Namespace, plan: LaunchPlan | None, make_face: Callable[[Debugger], Face] | None = None
) -> int:
    has_ui = wants_terminal_ui(options) and not make_face
    debugger = Debugger(options.breakpoints or DEFAULT_BREAKPOINTS, holds_games=not has_ui)
    face: Face
    if has_ui:
        from .tui import TerminalUi

        face = TerminalUi(debugger)
    else:
        face = make_face(debugger) if make_face else LineMode(debugger, as_json=options.json)
    loop = asyncio.get_running_loop()
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: loop.call_soon_threadsafe(debugger.has_quit.set))
    debugger.listen(options.bind, DEFAULT_PORT if options.port is None else options.port)
    try:
        if plan:
            debugger.launch(plan)
        await _show(face, debugger)
    finally:
        await debugger.close()
    return debugger.exit_code


async def _show(face: Face, debugger: Debugger) -> None:
    showing, quitting = asyncio.create_task(face.run()), asyncio.create_task(debugger.has_quit.wait())
    await asyncio.wait([showing, quitting], return_when=asyncio.FIRST_COMPLETED)
    quitting.cancel()
    showing.cancel()
    await asyncio.wait([showing])  # so that a face can put the terminal back
    if not showing.cancelled():
        showing.result()


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 65536):
        raise argparse.ArgumentTypeError(f"must be a number from 0 to 65535, not {text!r}")
    return int(text)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("hitstop", _USAGE, "A remote debugger for games scripted in Python.")
    add = parser.add_argument
    add("--port", type=_port, metavar="N", help=f"default {DEFAULT_PORT}; 0 picks a free one")
    add(
        "--bind", default="127.0.0.1", metavar="ADDRESS", help="default 127.0.0.1; 0.0.0.0 for other machines"
    )
    add("--breakpoints", type=Path, metavar="FILE", help=f"default {DEFAULT_BREAKPOINTS}")
    add("--json", action="store_true", help="line mode, with one JSON object a line")
    add("--python", default=sys.executable, metavar="EXE", help="for run and demo: the game's interpreter")
    add("--engine", choices=("settrace", "monitoring"), help="for run and demo: how the game is traced")
    add("-m", dest="module", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    add("rest", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    options = parser.parse_args(arguments)
    options.action = None
    if options.rest:
        options.action, *rest = options.rest
        if options.action not in _ACTIONS:
            parser.error(f"unknown command {options.action!r}; to start a game: hitstop run {options.action}")
        parser.parse_args(rest, options)
    options.target = ["-m", *options.module, *options.rest] if options.module else options.rest
    if options.action != "run" and options.target:
        parser.error(f"unexpected argument {options.target[0]!r}")
    if options.action == "run":
        options.target = options.target[options.target[:1] == ["--"] :]
        if not options.target:
            parser.error("run needs a SCRIPT or -m MODULE")
        if not options.module and not os.path.exists(options.target[0]):
            parser.error(f"there is no file {options.target[0]}")
    return options
