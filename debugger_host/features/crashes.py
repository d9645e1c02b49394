"""The Python stack of a game that crashed in native code. A dying game can only leave it in a file."""

import os
import re
import sys
from contextlib import suppress
from io import FileIO
from secrets import token_hex
from tempfile import gettempdir
from time import time

from ...protocol.messages.logs import CrashFile
from ..model.debugger import Debugger
from ..model.events import Event, Exited, Joined, Logged, ReplayCrashed
from ..model.game import Game, Phase

_TAIL_BYTES = 128 * 1024
_REPORT_START = re.compile(r"^(?:Fatal Python error|Windows fatal exception): .*", re.MULTILINE)
_FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in (.*)', re.MULTILINE)
_ESCAPE = re.compile(r"\\(?:x[89a-f][0-9a-f]|u[0-9a-f]{4}|U00(?:0[0-9a-f]|10)[0-9a-f]{4})")


def install(debugger: Debugger) -> None:
    files: dict[Game, FileIO] = {}

    def on_event(event: Event) -> None:
        if isinstance(event, Joined):
            for game in [game for game in files if game.phase is Phase.ENDED or game is event.game]:
                files.pop(game).close()  # its process has made way, by an `exec` or a `goto`
        # The game writes to a file that we make, so it must be this user's, on this machine.
        if isinstance(event, Joined) and event.game.is_local:
            with suppress(OSError):
                path = os.path.join(gettempdir(), f"hitstop-crash-{token_hex(8)}")
                files[event.game] = FileIO(path, "x+", opener=_open_temporary)
                event.game.send(CrashFile(path))
        elif isinstance(event, Exited | ReplayCrashed) and event.game and event.game in files:
            has_failed = isinstance(event, ReplayCrashed) or event.code != 0
            with files.pop(event.game) as file:
                log_file, _, text = _tail(file).partition("\0")
            with suppress(OSError):
                os.remove(file.name)  # if the game ended before it could
            if sys.platform == "win32":
                text = _last_words(event, text, log_file)
            elif has_failed and os.path.isfile(log_file):
                with suppress(OSError), FileIO(log_file) as file:
                    text = _tail(file)
            if has_failed and (report := _report_in(event.game, text)):
                debugger.emit(report)

    debugger.subscribe(on_event)


def _last_words(end: Exited | ReplayCrashed, text: str, log_file: str) -> str:
    """On Windows the file also has the exceptions that were handled. So we put a true crash in the log."""
    if not (starts := list(_REPORT_START.finditer(text))):
        return ""
    title, report = starts[-1][0].strip(), text[starts[-1].start() :]
    code = end.code if isinstance(end, Exited) else None
    if number := re.search("code (0x[0-9a-f]{8})", title):
        is_cause = int(number[1], 16) == code or (code is None and number[1].startswith("0xc"))
    else:  # one that has a name, or an abort, which ends with a code of its own
        is_cause = code is None or code >> 28 == 0xC or (code != 0 and title.startswith("Fatal"))
    if not is_cause or (isinstance(end, Exited) and code is None and not end.is_abrupt):
        return ""
    if os.path.isfile(log_file):
        with suppress(OSError), open(log_file, "ab") as file:
            file.write(report.encode(errors="surrogateescape"))
    return report


def _open_temporary(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_TEMPORARY", 0), 0o600)


def _tail(file: FileIO) -> str:
    file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
    return file.read(_TAIL_BYTES).decode(errors="surrogateescape")


def _report_in(game: Game, text: str) -> Logged | None:
    if not (starts := list(_REPORT_START.finditer(text))):
        return None
    # The interpreter's list of extension modules is long, and says nothing about this crash.
    stack = text[starts[-1].end() :].partition("\nExtension modules:")[0].strip()
    stack = _FRAME.sub(lambda at: f'  File "{_unescaped(at[1])}", line {at[2]} in {_unescaped(at[3])}', stack)
    file, line = place.group(1, 2) if (place := _FRAME.search(stack)) else ("", 0)
    return Logged(game, "fatal", "crash", starts[-1][0].strip(), file, int(line), time=time(), stack=stack)


def _unescaped(name: str) -> str:
    """`faulthandler` escapes all but ASCII, and not a backslash, so a Windows path can look escaped."""
    plain = _ESCAPE.sub(lambda escape: chr(int(escape[0][2:], 16)), name)
    return name if plain != name and os.path.exists(name) else plain
