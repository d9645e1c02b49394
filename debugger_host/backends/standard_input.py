"""Writes to the standard input of a game that the host has started."""

import threading
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from ..errors import CommandError


class StandardInput:
    """A thread writes, so a game that never reads holds up nothing."""

    def __init__(self, file: IO[bytes], encoding: str) -> None:
        self._encoding = encoding
        self._is_closed = False
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._write, args=(file,), daemon=True).start()

    def give(self, line: str) -> None:
        if self._is_closed:
            raise CommandError("the game's standard input has been closed; `restart` opens a new one")
        try:
            self._lines.put(f"{line}\n".encode(self._encoding))
        except UnicodeEncodeError as error:
            raise CommandError(
                f"the game reads {self._encoding}, which has no {line[error.start]!r}"
            ) from error

    def close(self) -> None:
        self._is_closed = True
        self._lines.put(b"")

    def _write(self, file: IO[bytes]) -> None:
        with suppress(OSError), file:  # the game may close its end
            while line := self._lines.get():
                file.write(line)
                file.flush()
