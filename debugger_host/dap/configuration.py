"""A launch or attach configuration, in debugpy's names."""

import os
import shlex
import sys
from dataclasses import dataclass, field
from pathlib import Path

from ...protocol.errors import LocalError
from ..backends.launch import Environment, LaunchPlan
from ..errors import CommandError
from .arguments import Arguments

_TERMINALS = {"internalConsole": "", "integratedTerminal": "integrated", "externalTerminal": "external"}
_ENGINES = ("settrace", "monitoring")


@dataclass
class Settings:
    terminal: str = ""  # its kind; nothing for the debug console
    just_my_code: bool = True
    stop_on_entry: bool = False
    stop_at_end: bool | None = None  # None: after a crash in native code
    shows_returns: bool = True
    reloads: bool = False  # each file as it is saved
    breakpoints_file: Path = Path("breakpoints.txt")
    roots: list[Path] = field(default_factory=list)  # where the editor keeps the project

    def read(self, arguments: Arguments, folder: str) -> None:
        if (console := arguments.text("console", "internalConsole")) not in _TERMINALS:
            raise CommandError(f"console must be {' or '.join(_TERMINALS)}, not {console!r}")
        self.terminal = _TERMINALS[console]
        self.just_my_code = arguments.flag("justMyCode", True)
        self.stop_on_entry = arguments.flag("stopOnEntry")
        self.stop_at_end = arguments.flag("stopAtEnd") if "stopAtEnd" in arguments else None
        self.shows_returns = arguments.flag("showReturnValue", True)
        self.reloads = arguments.part("autoReload").flag("enable")
        self.breakpoints_file = Path(folder, arguments.text("breakpointsFile", "breakpoints.txt"))
        mapped = (each.text("localRoot", "") for each in arguments.parts("pathMappings"))
        self.roots = [Path(folder, each) for each in (*mapped, "")]


def read_process(arguments: Arguments) -> int:
    """0 for none. A picker in the editor gives the number as text."""
    given = arguments.values.get("processId")
    if isinstance(given, str) and given.isascii() and given.isdigit() and len(given) <= 10:
        arguments = Arguments({"processId": int(given)})
    return arguments.number("processId", 0)


def read_address(arguments: Arguments, usual_port: int) -> tuple[str, int]:
    """The game always dials the editor, so a `connect` gives only the port."""
    listen = arguments.part("listen")
    port = next((each for each in (listen, arguments.part("connect")) if "port" in each), arguments)
    return arguments.text("bind", listen.text("host", "127.0.0.1")), port.number(
        "port", usual_port, most=65535
    )


def read_folder(arguments: Arguments, default: str = "") -> str:
    folder = os.path.abspath(arguments.text("cwd", "") or default)
    if not os.path.isdir(folder):
        raise CommandError(f"cwd: there is no folder {folder}")
    return folder


def read_plan(arguments: Arguments) -> LaunchPlan:
    program, module = _one_or_many(arguments, "program"), _one_or_many(arguments, "module")
    recording = arguments.text("recording", "")
    if not recording and bool(program) == bool(module):
        raise CommandError("launch needs either program or module, or else recording")
    if recording:
        program = []  # a configuration that has been copied may still name one
    if program:
        program[0] = os.path.abspath(os.path.join(read_folder(arguments), program[0]))
        if not os.path.exists(program[0]):
            raise CommandError(f"program: there is no file {program[0]}")
    folder = read_folder(arguments, os.path.dirname(program[0]) if program else "")
    python = _one_or_many(arguments, "python") or _one_or_many(arguments, "pythonPath") or [""]
    if (engine := arguments.text("engine", "")) not in ("", *_ENGINES):
        raise CommandError(f"engine must be {' or '.join(_ENGINES)}, not {engine!r}")
    if recording:
        return _plan_replay(arguments, os.path.join(folder, recording), python[0], engine or None)
    return LaunchPlan(
        [*(program or ["-m", *module]), *_game_arguments(arguments)],
        python[0],
        engine or None,
        folder,
        _environment(arguments, folder),
        [*python[1:], *_one_or_many(arguments, "pythonArgs")],
        has_agent=not arguments.flag("noDebug"),
        records=arguments.flag("record", True),
    )


def _plan_replay(arguments: Arguments, path: str, python: str, engine: str | None) -> LaunchPlan:
    from ..backends.replay import Replay  # here, so that other launches do not wait for it

    try:
        return Replay(path, is_trusted=arguments.flag("trust")).plan(python, engine, read_folder(arguments))
    except LocalError as error:
        raise CommandError(str(error)) from error


def _one_or_many(arguments: Arguments, name: str) -> list[str]:
    if isinstance(value := arguments.values.get(name), str):
        return [value] if value else []
    return arguments.items(name, str)


def _game_arguments(arguments: Arguments) -> list[str]:
    if not isinstance(text := arguments.values.get("args"), str):
        return arguments.items("args", str)
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""  # there a backslash belongs to a path
    try:
        return list(words)
    except ValueError as error:
        raise CommandError(f"args: {str(error).lower()}") from error


def _environment(arguments: Arguments, folder: str) -> Environment:
    env = arguments.part("env")
    changes = {name: env.text(name) if name in env else None for name in env.values}
    if name := arguments.text("envFile", ""):
        from dotenv import dotenv_values  # here, so that other launches do not wait for it

        try:
            changes = dotenv_values(os.path.join(folder, name), encoding="utf-8-sig") | changes
        except (OSError, ValueError) as error:
            raise CommandError(f"envFile: cannot read {name}: {error}") from error
    return {name.upper() if sys.platform == "win32" else name: value for name, value in changes.items()}
