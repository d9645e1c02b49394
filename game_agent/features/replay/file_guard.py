"""Tells the guard of each change to the disk outside the replay's own folder."""

import os
from collections.abc import Callable
from functools import partial
from importlib import _bootstrap_external
from importlib.machinery import SourceFileLoader
from io import FileIO
from threading import get_ident
from typing import Any
from urllib.parse import unquote

from ...runtime.faults import as_game
from ...runtime.patcher import Patcher
from ...runtime.threads import InAgent, hide_our_frames
from ...world.gate import gate
from ...world.source import Call
from ...world.sources.files.disk import WRITES, is_windows_null
from ...world.sources.pipes import DUMMY_DEVICE, HARMLESS_DEVICES

_NO_FOLDER = -1
# For each audit event: the places among its arguments of each path that changes, and of its `dir_fd`.
_CHANGES: dict[str, list[tuple[int, int | None]]] = {
    "os.remove": [(0, 1)],
    "os.rmdir": [(0, 1)],
    "os.mkdir": [(0, 2)],
    "os.rename": [(0, 2), (1, 3)],
    "os.link": [(0, 2), (1, 3)],
    "os.symlink": [(1, 2)],
    "os.chmod": [(0, 2)],
    "os.chown": [(0, 3)],
    "os.utime": [(0, 3)],
    "os.truncate": [(0, None)],
    "os.chflags": [(0, None)],
    "os.setxattr": [(0, None)],
    "os.removexattr": [(0, None)],
    "_winapi.CopyFile2": [(1, None)],
    "_winapi.CreateJunction": [(1, None)],
}


def write_no_bytecode(patcher: Patcher) -> None:
    """The import system's writes, and so those of `py_compile`, pass no source."""
    for owner, name in ((SourceFileLoader, "set_data"), (_bootstrap_external, "_write_atomic")):
        patcher.replace(owner, name, lambda *args, **kwargs: None)


class FileChanges:
    def __init__(self, on_effect: Callable[[str], None]) -> None:
        self._on_effect = on_effect
        self._with_opener: set[int] = set()  # threads

    def listeners(self) -> dict[str, Call]:
        changes: dict[str, Call] = {event: partial(self._on_change, event) for event in _CHANGES}
        return changes | {"open": self._on_open, "sqlite3.connect": self._on_database}

    def watch_openers(self, patcher: Patcher) -> None:
        """Python announces a file by the name that it is given, though its opener may open another."""
        plain, with_opener = FileIO.__init__, self._with_opener

        def make(*args: Any, **kwargs: Any) -> None:
            if kwargs.get("opener", args[4] if len(args) > 4 else None):
                with_opener.add(get_ident())
            try:
                as_game(plain, *args, **kwargs)  # what an opener reads is the game's
            except BaseException as error:
                hide_our_frames(error)
                raise
            finally:
                with_opener.discard(get_ident())

        patcher.stand_in(FileIO, "__init__", make)

    def _on_open(self, path: object, mode: object, flags: int) -> None:
        if get_ident() in self._with_opener:
            self._with_opener.discard(get_ident())
        elif flags & WRITES:
            self._check("write", path)

    def _on_database(self, path: Any) -> None:
        name = os.fsdecode(path)
        if name.startswith("file:"):
            name, _, options = name.removeprefix("file:").partition("?")
            name = "" if {"mode=ro", "mode=memory"}.intersection(options.split("&")) else unquote(name)
        if name not in ("", ":memory:"):
            self._check("open the database", name)

    def _on_change(self, event: str, *arguments: Any) -> None:
        for path, folder in _CHANGES[event]:
            if folder is None or arguments[folder] == _NO_FOLDER:
                self._check(f"call {event} on", arguments[path])
            elif not ((lane := gate.lanes.get(get_ident())) and lane.is_inside):  # or it is one of the copies
                self._on_effect(f"call {event} on {arguments[path]}")

    def _check(self, verb: str, path: Any) -> None:
        if isinstance(path, int):  # it was checked when it was opened
            return
        name = os.fsdecode(path)
        with InAgent():
            folder = os.path.join(os.path.realpath(gate.folder), "")  # which is another in each fork
            is_own = os.path.join(os.path.realpath(name), "").startswith(folder)
        if not is_own and name not in (DUMMY_DEVICE, *HARMLESS_DEVICES) and not is_windows_null(name):
            self._on_effect(f"{verb} {name}")
