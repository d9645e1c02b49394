"""The file that a live game records into. It stays open after the recording's end, for `record save`."""

import atexit
import os

from ....protocol.errors import LocalError
from ....recording import unsaved
from ....recording.saving import check_replaceable
from ...runtime import descriptors, forks
from ...runtime.patcher import Patcher
from ...runtime.threads import InAgent


class TapeFile:
    def __init__(self, kept_path: str | None) -> None:
        """Without a path it is an unsaved one. Raises LocalError."""
        self.is_kept = bool(kept_path)
        self.path = kept_path or unsaved.new_path()
        self._lock, self._pid = forks.new_lock(), os.getpid()
        try:
            if kept_path:
                check_replaceable(kept_path)
                self.path = os.path.realpath(kept_path)
                if os.path.exists(self.path):
                    os.remove(self.path)  # a replay that is reading the old one keeps it
            else:
                unsaved.sweep()
            self._file = descriptors.open_file(self.path, "x+", permissions=0o600)
            if not kept_path:
                unsaved.hold(self._file.fileno())
        except OSError as error:
            raise LocalError(f"cannot write {self.path}: {error.strerror}") from error
        self._patcher = Patcher()
        self._patcher.listen(forks.repair, self.close)
        self._patcher.on_immediate_exit(lambda _: self.close())
        atexit.register(self.close)

    def append(self, data: bytes) -> None:
        with self._lock:
            self._file.seek(0, os.SEEK_END)
            rest = memoryview(data)
            while rest:
                rest = rest[self._file.write(rest) :]

    def move_to(self, path: str) -> None:
        """For one that is kept. Raises LocalError or OSError."""
        from shutil import move

        check_replaceable(path)
        with self._lock, InAgent():
            descriptors.close_file(self._file)  # Windows does not move an open file
            self.path = move(self.path, os.path.realpath(path))
            self._file = descriptors.open_file(self.path, "r+")

    def read(self, start: int, length: int) -> bytes:
        """Raises LocalError."""
        try:
            with self._lock:
                self._file.seek(start)
                return self._file.read(length)
        except (OSError, ValueError, OverflowError) as error:
            raise LocalError(f"the game cannot read its recording ({error})") from error

    def close(self) -> None:
        """An unsaved recording goes now, unless a host holds it."""
        with self._lock, InAgent():
            if not self._file.closed:
                self._patcher.undo()
                descriptors.close_file(self._file)
                if not self.is_kept and os.getpid() == self._pid:
                    unsaved.remove_unless_held(self.path)
