"""A game that the host has started has a pipe in place of a terminal. Says so when the game needs one."""

import os
import shlex
import sys
from collections.abc import Callable
from threading import get_ident
from typing import Any

from ..runtime.hooks import Hooks
from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from ..runtime.threads import InAgent, in_agent
from ..world.gate import gate

_FLAG = "+debuggerhostname"
_INPUT_FILES = (0, "/dev/stdin", "/dev/fd/0")
_READS_INPUT = "the game reads its standard input; `input TEXT` gives it a line, and `eof` ends it"


def tell_of_console_input(hooks: Hooks) -> None:
    if _FLAG not in sys.orig_argv or os.isatty(0):  # a child, whose input is its parent's affair; an editor's
        return
    patcher = Patcher(until=hooks.detached)

    def watch(curses: object) -> None:
        if hasattr(curses, "initscr"):  # or it is a file of the game's
            patcher.wrap(curses, "initscr", _open_terminal)

    patcher.after_import("_curses", watch)
    patcher.audit("open", _on_open)
    for name in ("read", "readv", "readinto"):
        if hasattr(os, name):
            patcher.wrap(os, name, _read_by_number)
    if buffer := getattr(sys.stdin, "buffer", None):
        for name in ("read", "read1", "readline", "readinto"):
            patcher.wrap(buffer, name, _read)


def _read(plain: Callable[..., object], /, *args: Any) -> object:
    _tell_of_input()
    return plain(*args)


def _read_by_number(plain: Callable[..., object], /, *args: Any) -> object:
    if args and type(args[0]) is int and args[0] == 0:
        _tell_of_input()
    return plain(*args)


def _on_open(file: object, *details: object) -> None:
    if type(file) in (int, str) and file in _INPUT_FILES and get_ident() not in in_agent:
        _tell_of_input()


def _tell_of_input() -> None:
    if not gate.is_replay:
        with InAgent():
            explain(_READS_INPUT)


def _open_terminal(initscr: Callable[[], object]) -> object:
    with InAgent():
        game = shlex.join(sys.orig_argv[: sys.orig_argv.index(_FLAG)])
        explain(
            "curses needs a terminal of its own. Quit, run `hitstop` here, and in another terminal: "
            f"{game} {_FLAG} localhost +debuggerport 8000"
        )
    return initscr()
