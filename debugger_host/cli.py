"""The `hitstop` command."""

import argparse
import asyncio
import sys
from contextlib import closing
from pathlib import Path
from typing import NoReturn

from ..protocol.errors import LocalError
from ..protocol.key import load_key
from .errors import CommandError
from .hosting import DEFAULT_BREAKPOINTS, DEFAULT_PORT, host, plan_for

_USAGE = """\
hitstop [OPTIONS]                                     wait for games on localhost:8000
       hitstop run [OPTIONS] (SCRIPT | -m MODULE) [ARGS...]  the same, and start this game
       hitstop run [OPTIONS] COMMAND [ARGS...]               the same, for a console script such as pgzrun
       hitstop attach [OPTIONS] PID                          join a running game, on Python 3.14 or later
       hitstop demo [OPTIONS]                                the same, with the game that ships in the package
       hitstop replay [OPTIONS] FILE                         debug a recording; --verify only checks it
       hitstop test [OPTIONS] FILE...                        play recordings' input to today's code
       hitstop dap                                           Debug Adapter Protocol on stdin and stdout
       hitstop key                                           print the key, for a game on another machine"""
_ACTIONS = ("run", "attach", "replay", "test", "demo", "dap", "key")


def main() -> NoReturn:
    options = _parse(sys.argv[1:])
    try:
        code = _act(options)
    except (LocalError, CommandError) as error:
        sys.exit(f"hitstop: {error}")
    except KeyboardInterrupt:  # before a face has taken it over
        code = 130
    sys.exit(code - (code >> 31 << 32))  # Windows has 32 bits, which Python takes only as a signed number


def _act(options: argparse.Namespace) -> int:
    if options.action == "key":
        print(load_key())
        return 0
    if options.action == "dap":
        from .dap import serve

        return serve()
    if options.action == "test" or options.verify:
        from . import verdicts

        return verdicts.verify(options) if options.verify else verdicts.test(options)
    if options.action == "replay":
        from .backends.replay import Replay

        options.port = options.port or 0  # the game's own host may well be up
        with closing(Replay(options.target[0], is_trusted=options.trust)) as replay:
            return asyncio.run(host(options, replay.plan(options.python, options.engine)))
    if options.action == "attach":
        from .attach import run_attach

        return run_attach(options)
    if options.action == "demo":
        from .demo import run_demo

        return run_demo(options)
    plan = plan_for(options, options.target, options.python) if options.action == "run" else None
    return asyncio.run(host(options, plan))


def _port(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) < 65536):
        raise argparse.ArgumentTypeError(f"must be a number from 0 to 65535, not {text!r}")
    return int(text)


def _seconds(text: str) -> float:
    if not (text.isascii() and text.replace(".", "", 1).isdigit() and float(text)):
        raise argparse.ArgumentTypeError(f"must be a number of seconds above 0, not {text!r}")
    return float(text)


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser("hitstop", _USAGE, "A remote debugger for games scripted in Python.")
    add = parser.add_argument
    add(
        "--port",
        type=_port,
        metavar="N",
        help=f"default {DEFAULT_PORT}, but for replay and attach; 0 picks a free one",
    )
    add(
        "--bind", default="127.0.0.1", metavar="ADDRESS", help="default 127.0.0.1; 0.0.0.0 for other machines"
    )
    add("--breakpoints", type=Path, metavar="FILE", help=f"default {DEFAULT_BREAKPOINTS}")
    add("--json", action="store_true", help="line mode, with one JSON object a line")
    add(
        "--python",
        default="",
        metavar="EXE",
        help="the game's; default the active environment's, or a .venv's",
    )
    add("--engine", choices=("settrace", "monitoring"), help="how the game is traced")
    add("--record", metavar="FILE", help="for run and demo: keep the run's recording in this file")
    add("--no-record", action="store_true", help="for run and demo: do not record the run")
    add("--verify", action="store_true", help="for replay: play it unseen, and tell whether it is exact")
    add("--trust", action="store_true", help="for replay and test: run a recording that you did not make")
    add(
        "--timeout",
        type=_seconds,
        default=60.0,
        metavar="SECONDS",
        help="for --verify and test: how long the game may run without a reading; default 60",
    )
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
    if options.action in ("replay", "test"):
        options.target = _files(parser, options)
    elif options.verify or options.trust:
        parser.error("--verify is for replay, and --trust for replay and test")
    elif options.action == "attach":
        options.pid = _pid(parser, options)
    elif options.action != "run" and options.target:
        parser.error(f"unexpected argument {options.target[0]!r}")
    if options.record is not None and options.no_record:
        parser.error("give --record or --no-record, not both")
    if (options.record is not None or options.no_record) and options.action not in ("run", "demo"):
        parser.error("--record and --no-record are for run and demo; a game takes +recordfile FILE")
    if options.action == "run":
        options.target = options.target[options.target[:1] == ["--"] :]
        if not options.target:
            parser.error("run needs a SCRIPT or -m MODULE")
    return options


def _pid(parser: argparse.ArgumentParser, options: argparse.Namespace) -> int:
    word, *rest = options.rest or [""]
    parser.parse_args(rest, options)
    if not (word.isascii() and word.isdigit() and 0 < int(word) < 1 << 31) or options.rest or options.module:
        parser.error("attach needs one PID, the number of a running Python")
    if options.python or options.engine:
        parser.error("a running game has its Python already, so attach takes no --python or --engine")
    return int(word)


def _files(parser: argparse.ArgumentParser, options: argparse.Namespace) -> list[str]:
    """A recording takes no arguments, so options may follow it."""
    files = []
    while options.rest and not options.module:
        if options.rest[0] == "--":
            files += options.rest[1:]
            break
        files.append(options.rest[0])
        parser.parse_args(options.rest[1:], options)
    if not files or options.module or (options.action == "replay" and len(files) > 1):
        parser.error("replay needs one FILE" if options.action == "replay" else "test needs a FILE or more")
    if options.verify and options.action == "test":
        parser.error("--verify is for replay")
    return files
