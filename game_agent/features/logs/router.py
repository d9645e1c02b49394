"""Where entries go: to the console, to the log file and to the host, down to a game's last words."""

import atexit
import sys
import traceback
from contextlib import suppress
from io import FileIO
from types import FrameType, TracebackType
from typing import Protocol

from ....protocol.log_rules import FATAL, WARN
from ...runtime import forks
from ...runtime.errors import traceback_text
from ...runtime.faults import safely
from ...runtime.patcher import Patcher
from ...runtime.settings import settings
from .crashes import crash_reports
from .entries import Entry, make_entry
from .forms import full_form, short_form
from .log_file import LogFile, write_all
from .writer import Writer

_GIVEN_UP = "the console has taken nothing for 3 s, so it lacks the last log entries"


class Host(Protocol):
    """What the agent adds, once there is one."""

    def shows_console(self) -> bool: ...
    def add(self, entry: Entry) -> None: ...
    def stop_at(self, frame: FrameType, kind: str, message: str) -> bool: ...
    def source_of(self, frame: FrameType) -> str | None: ...


class LogRouter:
    def __init__(self) -> None:
        self.host: Host | None = None
        self._wants_file = self._hears_last_words = self._gave_up_console = False
        self._start_afresh()
        settings.changed.add(self._follow_settings)
        atexit.register(self._close)
        forks.repair.add(self._after_fork)
        self._opening = forks.new_lock()

    def _start_afresh(self) -> None:
        self._file: LogFile | None = None
        self._to_file, self._to_console = Writer(self._write_file), Writer(_write_console)

    def record(self, level: int, category: str, message: str, stack: str, file: str, line: int) -> None:
        entry = make_entry(level, category, message, stack, file, line)
        host = self.host
        if host:
            host.add(entry)
        if settings.has_console and not (host and host.shows_console()):  # or it would show twice, or never
            self._to_console.add(entry)
        if self._wants_file and settings.has_log_file:  # the writer's thread would keep a replay from forking
            self._to_file.add(entry)

    def keep_file(self) -> None:
        """It opens now, so that a crash finds it open."""
        if not self._wants_file:
            self._wants_file = True
            self._follow_settings()
            self.hear_last_words()

    def hear_last_words(self) -> None:
        if self._hears_last_words:
            return
        self._hears_last_words = True
        plain_hook, patcher = sys.excepthook, Patcher()

        def excepthook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
            safely(self._note_uncaught, error)
            self._to_console.flush()  # they belong before the traceback
            plain_hook(kind, error, trace)

        patcher.replace(sys, "excepthook", excepthook)
        patcher.on_immediate_exit(lambda _: self._close())

    def _note_uncaught(self, error: BaseException) -> None:
        if self._wants_file and isinstance(error, Exception):
            places = [
                (frame.f_code.co_filename, line) for frame, line in traceback.walk_tb(error.__traceback__)
            ]
            file, line = places[-1] if places else ("", 0)
            text = traceback_text(error)
            self._to_file.add(make_entry(FATAL, "uncaught", type(error).__name__, text, file, line))

    def _follow_settings(self) -> None:
        with self._opening:
            if self._file and self._file.folder != settings.log_folder:
                self._to_file.flush()
                self._file.remove_if_empty()
                self._file.close()
                self._file = None
            if not self._file and self._wants_file and settings.log_folder and settings.has_log_file:
                self._file = LogFile(settings.log_folder)

    def _write_file(self, entries: list[Entry], dropped: dict[str, int]) -> None:
        if not self._file:
            self._follow_settings()
        if file := self._file:
            file.write(full_form(entries, dropped))

    def flush(self) -> None:
        self._to_file.flush()
        self._to_console.flush()

    def finish_console(self) -> None:
        """At exit, while the host and the file can still hear that it is stuck."""
        self._to_console.flush()
        if self._to_console.is_stuck and not self._gave_up_console:
            self._gave_up_console = True
            self.record(WARN, "hitstop", _GIVEN_UP, "", "", 0)

    def _close(self) -> None:
        self.finish_console()
        self._to_file.close()
        self._to_console.close()
        crash_reports.drop_side_file()
        if self._file and self._file.remove_if_empty():
            self._file = None

    def _after_fork(self) -> None:
        """The parent writes what was waiting. The child gets a file of its own if it logs."""
        crash_reports.use_agent(False)
        if self._file:
            self._file.close()
        self._start_afresh()


def _write_console(entries: list[Entry], dropped: dict[str, int]) -> None:
    # Past `sys.stderr`, which may be the game's own code, and whose lock our thread must not hold at exit.
    if console := sys.__stderr__:
        with suppress(OSError, ValueError), FileIO(2, "w", closefd=False) as raw:
            write_all(raw, short_form(entries, dropped).encode(console.encoding, "backslashreplace"))


router = LogRouter()
