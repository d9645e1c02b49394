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

_TAIL_BYTES = 128 * 1024
_REPORT_START = re.compile(r"^(?:Fatal Python error|Windows fatal exception): .*", re.MULTILINE)
_PLACE = re.compile(r'^  File "(.*)", line (\d{1,9}) in ', re.MULTILINE)


class _CrashFiles:
    def __init__(self) -> None:
        self.log_file = ""
        self._folder: TemporaryDirectory[str] | None = None

    def offer(self) -> str:
        self._folder = TemporaryDirectory(prefix="hitstop-", ignore_cleanup_errors=True)
        path = Path(self._folder.name, "crash.txt")
        path.touch()
        return str(path)

    def take_text(self) -> str:
        text = _tail(self.log_file)
        if self._folder:
            text += _tail(os.path.join(self._folder.name, "crash.txt"))
            self._folder.cleanup()
        return text


def install(debugger: "Debugger") -> None:
    def on_event(event: Event) -> None:
        # The standard error of a game that the host started reaches the host anyway.
        if isinstance(event, Joined) and event.game.is_local and not event.game.process:
            with suppress(OSError):
                event.game.send(CrashFile(event.game.state(_CrashFiles).offer()))
        elif isinstance(event, Exited) and (game := event.game):
            text = game.state(_CrashFiles).take_text()
            if event.code != 0 and (report := _report_in(game, text)):
                debugger.emit(report)

    def on_log_file(game: Game, named: CrashFile) -> None:
        if game.is_local:  # a path means nothing on another machine, and is not another user's to name
            game.state(_CrashFiles).log_file = named.path

    debugger.subscribe(on_event)
    debugger.handle(CrashFile, on_log_file)


def _tail(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            file.seek(max(os.path.getsize(path) - _TAIL_BYTES, 0))
            return file.read(_TAIL_BYTES).decode(errors="replace")
    return ""


def _report_in(game: Game, text: str) -> Logged | None:
    if not (starts := list(_REPORT_START.finditer(text))):
        return None
    # The interpreter's list of extension modules is long, and says nothing about this crash.
    stack = text[starts[-1].end() :].partition("\nExtension modules:")[0].strip()
    file, line = place.groups() if (place := _PLACE.search(stack)) else ("", 0)
    return Logged(game, "fatal", "crash", starts[-1][0].strip(), file, int(line), time=time(), stack=stack)
