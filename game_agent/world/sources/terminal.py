"""The standard streams and the terminal. What is read from standard input passes `pipes`."""

import builtins
import os
import sys
from io import BufferedReader, TextIOWrapper
from typing import Any

from ..gate import gate
from ..source import Call, Nature, Source
from .channels import dummy
from .kinds import after_library, declare_all, declare_facts, declare_limit, no_answer, noted, nothing

_HOLDS = "typed text"
_SOUNDS, _HISTORY = "PlaySound Beep MessageBeep", "write_history_file append_history_file"


def declare() -> None:
    recorded = noted("stdin", _describe_input)
    if gate.is_replay:
        _replace_input(recorded)
    if noted(
        "console", lambda: os.isatty(0) and os.isatty(1)
    ):  # or `input` reads `sys.stdin` as any other code would
        typed = Source(
            "input", Nature.STREAM, when=_uses_console, load=_load_line, spare=_end_of_input, holds=_HOLDS
        )
        gate.declare(builtins, "input", typed)
    declare_facts(os, "os", "isatty", when=lambda number: number in (0, 1, 2))
    for name in ("stdin", "stdout", "stderr"):
        buffer = getattr(getattr(sys, f"__{name}__"), "buffer", None)
        if raw := getattr(buffer, "raw", buffer):
            declare_facts(raw, name, "isatty")
    after_library("getpass", _declare_getpass)
    after_library("termios", _declare_termios)
    after_library("msvcrt", _declare_msvcrt)
    after_library("winsound", lambda it: declare_all(it, "winsound", _SOUNDS, Nature.EFFECT, spare=nothing))
    after_library("readline", lambda it: declare_all(it, "readline", _HISTORY, Nature.EFFECT, spare=nothing))
    after_library("_curses", lambda it: declare_limit(it, "initscr", "what curses reads cannot be recorded"))


def _describe_input() -> list[Any] | None:
    """How it is buffered decides which reads reach the descriptor."""
    stream = sys.__stdin__
    if not stream or stream.closed:
        return None
    return [stream.encoding, stream.errors, stream.buffer.__sizeof__() - BufferedReader.__basicsize__]


def _replace_input(recorded: list[Any] | None) -> None:
    # To Windows its null device is a terminal, where `input` would go past `sys.stdin`.
    with open(dummy(-1) if sys.platform == "win32" else os.devnull, "rb") as empty:
        os.dup2(empty.fileno(), 0)
    stream: Any = sys.__stdin__
    if recorded and type(stream) is TextIOWrapper:
        encoding, errors, size = recorded
        stream.reconfigure(encoding=encoding, errors=errors)
        stream.buffer.__init__(stream.buffer.raw, size)
    elif not recorded:
        sys.stdin = None


def _uses_console(prompt: object = "") -> bool:
    return sys.stdin is sys.__stdin__ and sys.stdout is sys.__stdout__


def _load_line(line: str, call: Call, prompt: object = "") -> str:
    print(prompt, line, sep="", flush=True)
    return line


def _end_of_input(*args: object, **kwargs: object) -> str:
    raise EOFError("the recording has no more input here")


def _declare_getpass(getpass: Any) -> None:
    declare_all(getpass, "getpass", "getpass", Nature.STREAM, spare=_end_of_input, holds="typed passwords")


def _declare_termios(termios: Any) -> None:
    declare_all(termios, "termios", "tcgetattr tcgetwinsize")
    declare_all(termios, "termios", "tcsetattr tcsetwinsize tcflush tcdrain tcflow", spare=nothing)


def _declare_msvcrt(msvcrt: Any) -> None:
    declare_all(msvcrt, "msvcrt", "kbhit", spare=lambda *_: 0)
    declare_all(msvcrt, "msvcrt", "getch getche getwch getwche", Nature.STREAM, spare=no_answer, holds=_HOLDS)
    declare_all(msvcrt, "msvcrt", "putch putwch ungetch ungetwch", Nature.EFFECT, spare=nothing)
    declare_all(msvcrt, "msvcrt", "locking", Nature.STREAM, spare=nothing)
