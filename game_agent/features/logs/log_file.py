"""The log file of this run, and the pruning of those of earlier runs."""

import itertools
import os
import re
import sys
from contextlib import suppress
from io import FileIO
from time import strftime

from ...runtime import descriptors
from ...runtime.console import say
from ...runtime.settings import settings
from .crashes import CRASH_SUFFIX, crash_reports

MOST_BYTES = 32 * 1024 * 1024  # then the file becomes the run's one older part, and starts afresh

_SUFFIX = ".hitstop.log"
_CONTINUED = b"(this continues the .older file beside it; any part before that one is gone)\n"
_OLDER_SUFFIX = ".older" + _SUFFIX
_NAME = re.compile(r".*-\d{8}-\d{6}-(?P<pid>\d{1,9})(\.\d+)?" + re.escape(_SUFFIX))


class LogFile:
    """Its first failure costs one warning, and after that it does nothing."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._path = ""
        self._file: FileIO | None = None
        self._has_made_folder = self._is_written = False
        self.open()

    def open(self) -> None:
        try:
            if not self._path:
                self._path = self._claim_path()
            self._file = descriptors.open_file(self._path, "a")
            crash_reports.use_log_file(self._file)
        except (OSError, ValueError) as error:
            self._give_up(error)

    def _claim_path(self) -> str:
        self._has_made_folder = not os.path.isdir(self.folder)
        os.makedirs(self.folder, exist_ok=True)
        stem = os.path.abspath(
            os.path.join(self.folder, f"{_game_name()}-{strftime('%Y%m%d-%H%M%S')}-{os.getpid()}")
        )
        for number in itertools.count():  # two containers can share a folder and a pid
            path = f"{stem}{f'.{number}' if number else ''}{_SUFFIX}"
            with suppress(FileExistsError), FileIO(path, "x"):
                break
        return path

    def write(self, text: str) -> None:
        if not (file := self._file):
            return
        try:
            write_all(file, text.encode(errors="backslashreplace"))
            if file.tell() > MOST_BYTES:
                self.close()
                with suppress(PermissionError):  # on Windows, while someone is reading it
                    os.replace(self._path, _older_part(self._path))
                self.open()
                if file := self._file:
                    write_all(file, _CONTINUED)
        except (OSError, ValueError) as error:
            if file is self._file:
                self._give_up(error)
        if not self._is_written:
            self._is_written = True
            with suppress(OSError):
                _prune(os.path.dirname(self._path), settings.log_files)

    def close(self) -> None:
        if file := self._file:
            self._file = None
            crash_reports.use_log_file(None)
            descriptors.close_file(file)

    def remove_if_empty(self) -> bool:
        """A run that logged nothing must not crowd out those that did."""
        with suppress(OSError):
            if self._file and not self._is_written and not os.path.getsize(self._path):
                self.close()
                os.remove(self._path)
                if self._has_made_folder:
                    with suppress(OSError):
                        os.rmdir(os.path.dirname(self._path))
                return True
        return False

    def _give_up(self, error: Exception) -> None:
        self.close()
        say(f"cannot write a log file in {self.folder}: {getattr(error, 'strerror', None) or error}")


def write_all(file: FileIO, data: bytes) -> None:
    rest = memoryview(data)
    while rest and (written := file.write(rest)):
        rest = rest[written:]


def _game_name() -> str:
    folder, name = os.path.split(getattr(sys.modules.get("__main__"), "__file__", None) or "game")
    name = os.path.basename(folder) if name == "__main__.py" else os.path.splitext(name)[0]
    return re.sub(r"\W+", "_", name)[:50] or "game"


def _older_part(path: str) -> str:
    return path.removesuffix(_SUFFIX) + _OLDER_SUFFIX


def _prune(folder: str, files_kept: int) -> None:
    """Only files that we named, because a game may keep its saves here too."""
    runs = []
    for name in os.listdir(folder):
        if found := _NAME.fullmatch(name):
            path = os.path.join(folder, name)
            with suppress(OSError):  # another game is pruning too
                runs.append((os.path.getmtime(path), path, int(found["pid"])))
    for _, path, pid in sorted(runs, reverse=True)[files_kept:]:
        if not _may_be_running(pid):
            with suppress(OSError):
                os.remove(path)
                for part in filter(os.path.exists, (_older_part(path), path + CRASH_SUFFIX)):
                    os.remove(part)


def _may_be_running(pid: int) -> bool:
    if sys.platform != "win32":  # which itself refuses to remove a file that is open
        with suppress(OSError):
            os.kill(pid, 0)
            return True
    return False
