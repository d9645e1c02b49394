"""Where `faulthandler` leaves the Python stack of a crash in native code. It takes only one file."""

import faulthandler
import sys
from contextlib import suppress
from io import FileIO

from ..hooks import Hook


class CrashReports:
    def __init__(self) -> None:
        self.log_file: FileIO | None = None
        self.moved: Hook[[]] = Hook()  # `log_file` has changed
        self._hosts_file: FileIO | None = None
        self._has_agent = False
        self._is_ours = False

    def use_log_file(self, file: FileIO | None) -> None:
        self.log_file = file
        self._aim()
        self.moved()

    def use_agent(self, has_agent: bool, hosts_path: str = "") -> None:
        """With no log file the stack goes to the file that the host offers, or else to standard error."""
        before, self._hosts_file, self._has_agent = self._hosts_file, None, has_agent
        if hosts_path:
            with suppress(OSError, ValueError):
                self._hosts_file = FileIO(hosts_path, "r+")
        self._aim()
        if before:
            before.close()

    def _aim(self) -> None:
        if faulthandler.is_enabled() and not self._is_ours:
            return  # the game has chosen a place of its own
        if file := self.log_file or self._hosts_file or (sys.__stderr__ if self._has_agent else None):
            with suppress(OSError, ValueError):
                faulthandler.enable(file, all_threads=False)
        else:
            faulthandler.disable()
        self._is_ours = faulthandler.is_enabled()


crash_reports = CrashReports()
