"""The host's side of `standby_reader.py`, which says how the two work together."""

import socket
import subprocess
import sys
import threading
from contextlib import suppress
from typing import NamedTuple

from . import standby_reader
from .standby_reader import PIECE_HEAD

_PATIENCE_SECONDS = 10.0


class Piece(NamedTuple):
    pipe_index: int
    data: bytes
    dropped: int  # bytes of that pipe, just before these


class Standby:
    def __init__(self, pipes: list[int]) -> None:
        """Raises OSError."""
        (self._pings, its_pings), (self._pieces, its_pieces) = socket.socketpair(), socket.socketpair()
        with its_pings, its_pieces:
            files = [its_pings.fileno(), its_pieces.fileno(), *pipes]
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", standby_reader.__file__, *map(str, files)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=files,
                start_new_session=True,  # out of reach of the Ctrl-Z that suspends the host
            )
        self._pieces.setblocking(False)
        threading.Thread(target=self._answer_pings, daemon=True).start()

    def fileno(self) -> int:
        """Readable once it has taken over."""
        return self._pieces.fileno()

    def take_back(self) -> list[Piece]:
        """What it has read in the host's place, if anything. Raises OSError if it has died."""
        try:
            self._receive(len(standby_reader.TAKEN_OVER))
        except BlockingIOError:
            return []
        pieces: list[Piece] = []
        self._pieces.settimeout(_PATIENCE_SECONDS)
        while True:
            self._pieces.sendall(b"?")
            index, length, dropped = PIECE_HEAD.unpack(self._receive(PIECE_HEAD.size))
            if not length:
                self._pieces.setblocking(False)
                return pieces
            pieces.append(Piece(index, self._receive(length), dropped))

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pieces.close()

    def _receive(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            if not (more := self._pieces.recv(count - len(data))):
                raise ConnectionError("it has ended")
            data += more
        return data

    def _answer_pings(self) -> None:
        """On a thread, so that a host that is only busy keeps its pipes, and loses no output."""
        with suppress(OSError), self._pings:
            while ping := self._pings.recv(1):
                self._pings.sendall(ping)
