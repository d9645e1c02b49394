"""Where `faulthandler` leaves the Python stack of a crash in native code. It takes only one file.

On Windows it also reports each exception that native code raises and handles itself, as COM does. So there it
writes only to a file that nobody sees unless the process dies.
"""

import faulthandler
import os
import sys
from contextlib import suppress
from io import FileIO
from typing import IO, Any

from ...runtime import descriptors

CRASH_SUFFIX = ".crash"  # after the log file's name
_WINDOWS_FLAGS = getattr(os, "O_TEMPORARY", 0)


class CrashReports:
    """The log file if there is one, else the file that the host offers, else an agent's standard error."""

    def __init__(self) -> None:
        self._log_file: FileIO | None = None
        self._hosts_file: FileIO | None = None
        self._side_file: FileIO | None = None
        self._has_agent = self._is_ours = False

    def use_log_file(self, file: FileIO | None) -> None:
        self._log_file = file
        self._aim()

    def use_agent(self, has_agent: bool, hosts_path: str = "") -> None:
        before, self._hosts_file, self._has_agent = self._hosts_file, None, has_agent
        if hosts_path:
            with suppress(OSError, ValueError):
                # Both sides now have it open, so it needs no name, and is gone however they end.
                self._hosts_file = descriptors.open_file(hosts_path, "r+", _WINDOWS_FLAGS)
                if not _WINDOWS_FLAGS:
                    os.remove(hosts_path)
        self._aim()
        if before:
            descriptors.close_file(before)

    def _aim(self) -> None:
        if faulthandler.is_enabled() and not self._is_ours:
            return  # the game has chosen a place of its own
        log_file, hosts_file = self._log_file, self._hosts_file
        self.drop_side_file()
        with suppress(OSError, ValueError):
            if file := self._choose():
                faulthandler.enable(file, all_threads=False)
            else:
                faulthandler.disable()
            if hosts_file:  # a message could still be in the game's queue when it crashes
                hosts_file.seek(0)
                hosts_file.write(os.fsencode(str(log_file.name) if log_file else "") + b"\0")
                hosts_file.truncate()
        self._is_ours = faulthandler.is_enabled()

    def _choose(self) -> IO[Any] | None:
        if sys.platform != "win32":
            return self._log_file or self._hosts_file or (sys.__stderr__ if self._has_agent else None)
        if self._log_file and not self._hosts_file:
            self._side_file = descriptors.open_file(f"{self._log_file.name}{CRASH_SUFFIX}", "w")
        return self._side_file or self._hosts_file

    def drop_side_file(self) -> None:
        if file := self._side_file:
            self._side_file = None
            if self._is_ours:
                faulthandler.disable()
            descriptors.close_file(file)
            with suppress(OSError):
                os.remove(str(file.name))


crash_reports = CrashReports()
