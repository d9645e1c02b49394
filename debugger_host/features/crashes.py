"""The Python stack of a game that crashed in native code. A dying game can only leave it in a file."""

import os
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from time import time
from typing import TYPE_CHECKING

from ...protocol.messages.logs import CrashFile
from ..events import Event, Exited, Joined, Logged
from ..game import Game

if TYPE_CHECKING:
    from ..debugger import Debugger

_FILE_NAME = "crash.txt"
_TAIL_BYTES = 128 * 1024
_REPORT_START = re.compile(r"^(?:Fatal Python error|Windows fatal exception): .*", re.MULTILINE)
_PLACE = re.compile(r'^  File "(.*)", line (\d{1,9}) in ', re.MULTILINE)


def install(debugger: "Debugger") -> None:
    folders: dict[Game, TemporaryDirectory[str]] = {}

    def on_event(event: Event) -> None:
        # A path means nothing on another machine, and is not another user's to name.
        if isinstance(event, Joined) and event.game.is_local:
            with suppress(OSError):
                folders[event.game] = TemporaryDirectory(prefix="hitstop-", ignore_cleanup_errors=True)
                path = Path(folders[event.game].name, _FILE_NAME)
                path.touch()
                event.game.send(CrashFile(str(path)))
        elif isinstance(event, Exited) and event.game and event.game in folders:
            with folders.pop(event.game) as folder:
                log_file, _, text = _tail(os.path.join(folder, _FILE_NAME)).partition("\0")
            if event.code != 0 and (report := _report_in(event.game, _tail(log_file) + text)):
                debugger.emit(report)

    debugger.subscribe(on_event)


def _tail(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
            return file.read(_TAIL_BYTES).decode(errors="surrogateescape")
    return ""


def _report_in(game: Game, text: str) -> Logged | None:
    if not (starts := list(_REPORT_START.finditer(text))):
        return None
    # The interpreter's list of extension modules is long, and says nothing about this crash.
    stack = text[starts[-1].end() :].partition("\nExtension modules:")[0].strip()
    file, line = place.groups() if (place := _PLACE.search(stack)) else ("", 0)
    return Logged(game, "fatal", "crash", starts[-1][0].strip(), file, int(line), time=time(), stack=stack)
