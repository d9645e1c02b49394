"""A game that the host has started has a pipe in place of a terminal. Says so when the game needs one."""

import os
import shlex
import sys
from collections.abc import Callable
from typing import Any

from ..runtime.hooks import Hooks
from ..runtime.limits import explain
from ..runtime.patcher import Patcher
from ..runtime.threads import InAgent
from ..world.gate import gate

_FLAG = "+debuggerhostname"
_READS_INPUT = "the game reads its standard input; `input TEXT` gives it a line, and `eof` ends it"


def tell_of_console_input(hooks: Hooks) -> None:
    if _FLAG not in sys.orig_argv or os.isatty(0):  # a child, whose input is its parent's affair; an editor's
        return
    patcher = Patcher(until=hooks.detached)

    def watch(curses: object) -> None:
        if hasattr(curses, "initscr"):  # or it is a file of the game's
            patcher.wrap(curses, "initscr", _open_terminal)

    patcher.after_import("_curses", watch)
    if buffer := getattr(sys.stdin, "buffer", None):
        for name in ("read", "read1", "readline", "readinto"):
            patcher.wrap(buffer, name, _read)


def _read(plain: Callable[..., object], /, *args: Any) -> object:
    if not gate.is_replay:
        with InAgent():
            explain(_READS_INPUT)
    return plain(*args)


def _open_terminal(initscr: Callable[[], object]) -> object:
    with InAgent():
        game = shlex.join(sys.orig_argv[: sys.orig_argv.index(_FLAG)])
        explain(
            "curses needs a terminal of its own. Quit, run `hitstop` here, and in another terminal: "
            f"{game} {_FLAG} localhost +debuggerport 8000"
        )
    return initscr()
