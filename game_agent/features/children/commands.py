"""Whether a command starts Python, and in a way that lets it take an invitation."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

_PYTHON = re.compile(r"python[0-9.]*[dtw]?(\.exe)?", re.IGNORECASE)
_MENTIONS_PYTHON = re.compile(rf"(?<![\w.-]){_PYTHON.pattern}(?![\w./\\-])", re.IGNORECASE)
_SHELL_GRAMMAR = re.compile(r"[;|`$(\n]|(?<!>)&")
_SETTING = re.compile(r"-.*|\w+=.*|[0-9][\w.,-]*|[A-Z0-9]+", re.DOTALL)  # of a prefix, such as `-s KILL 5`
_OPTION = re.compile(r"-([^-cmWX]*)(.?)(.*)", re.DOTALL)
# Each of these becomes the program that it is given, with the same environment.
_PREFIXES = ("env", "nice", "nohup", "timeout", "stdbuf", "setsid", "taskset", "ionice", "chrt")
_SHELLS = ("sh", "bash", "dash", "zsh")
_RUNNERS = ("uv", "poetry", "pdm", "hatch", "pipenv", "pipx", "conda", "mamba", "micromamba", "pixi", "rye")


def words_of(command: Any, *, by_shell: bool) -> list[str]:
    """From what `subprocess` takes. Empty unless it starts one program, which then gets the environment."""
    is_text = isinstance(command, str | bytes | os.PathLike)
    if not (is_text or isinstance(command, list | tuple)):
        return []
    words = [os.fsdecode(word) for word in ([command] if is_text else command)]
    if not words or not (is_text if sys.platform == "win32" else by_shell):
        return words
    if not (by_shell and _SHELL_GRAMMAR.search(words[0])):
        with suppress(ValueError):
            return [word.strip('"') for word in shlex.split(words[0], posix=sys.platform != "win32")]
    return []


def mentions_python(command: object) -> bool:
    return bool(_MENTIONS_PYTHON.search(str(command)))


def leads_to_python(words: list[str]) -> bool:
    """For a program that is not Python, as in `uv run game.py` and `nice python game.py`."""
    names = [os.path.basename(word).removesuffix(".exe") for word in words]
    if names[:1] == ["uvx"] or (names and names[0] in _RUNNERS and "run" in names):
        return True
    if names and names[0] in _SHELLS and "-c" in words:
        return mentions_python(words[-1])
    return any(map(_PYTHON.fullmatch, names[1:-1]))  # as the last word it is only named, as by `which python`


def python_command(words: list[str], environment: Mapping[str, str], folder: str = "") -> list[str]:
    """The interpreter and its arguments, also of a script with a `#!` line. Empty for any other program."""
    while words and os.path.basename(words[0]) in _PREFIXES:
        words = _after_prefix(words, environment, folder)
    path = _find(words[0], environment, folder) if words else ""
    if path and not is_python(path):
        words = _interpreter_of(path)
        words = words[words[:1] == ["/usr/bin/env"] :]
        path = _find(words[0], environment, folder) if words else ""
    return [path, *words[1:]] if path and is_python(path) else []


def _after_prefix(words: list[str], environment: Mapping[str, str], folder: str) -> list[str]:
    """The command that it runs. Empty if `env` might lose the invitation, or find another program."""
    for place, word in enumerate(words[1:], 1):
        if os.path.basename(words[0]) == "env" and word.startswith(("-", "PATH=", "PYTHONPATH=")):
            break
        if _find(word, environment, folder):
            return words[place:]
        if not _SETTING.fullmatch(word):
            break
    return []


def is_isolated(arguments: list[str]) -> bool:
    """With -I, -E or -S, Python runs no `sitecustomize` from PYTHONPATH."""
    words = iter(arguments)
    while option := _OPTION.fullmatch(next(words, "")):
        if set(option[1]) & set("IES"):
            return True
        if option[2] in ("c", "m"):
            break
        if option[2] in ("W", "X") and not option[3]:
            next(words, "")
    return False


def is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def is_python(path: str) -> bool:
    is_ours = path == sys.executable and not getattr(sys, "frozen", False)
    return is_ours or bool(_PYTHON.fullmatch(os.path.basename(path)))


def _find(name: str, environment: Mapping[str, str], folder: str) -> str:
    places = [""] if os.path.dirname(name) else environment.get("PATH", os.defpath).split(os.pathsep)
    endings = ("", ".exe") if sys.platform == "win32" else ("",)
    paths = (os.path.join(folder, place, name + ending) for place in places for ending in endings)
    return next(filter(is_program, paths), "")


def _interpreter_of(path: str) -> list[str]:
    with suppress(OSError), open(path, "rb") as file:
        if (line := file.readline(256)).startswith(b"#!"):
            return [os.fsdecode(word) for word in line[2:].split()]
    return []
