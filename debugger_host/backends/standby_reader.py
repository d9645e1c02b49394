"""A script that empties a game's output pipes while its host is suspended, so that the game never blocks.

It runs beside the host, with the same pipes open, and reads nothing while the host does. When output lies
unread, it pings the host. With no answer it sends TAKEN_OVER, and from then on keeps the newest output. Back
again, the host asks for that piece by piece; an empty piece means that the pipes are the host's once more.

Its arguments are file descriptors: the socket for pings, the socket for pieces, and the pipes. It ends when
the host closes its sockets or dies. It imports next to nothing, since it starts while the game does.
"""

import os
import select
import struct
import sys

KEPT_BYTES = 1024 * 1024  # of each pipe
TAKEN_OVER = b"!"
PIECE_HEAD = struct.Struct("<BHQ")  # the pipe's index, the piece's length, and the bytes dropped before it
_PIECE_BYTES = 4096  # fits any socket's buffer, so that a second suspension cannot block us in a write
_READ_BYTES = 64 * 1024
_LOOK_SECONDS = 0.1
_PATIENCE_SECONDS = 0.25
_SECONDS_BEFORE_A_LOSS = 3.0  # a host that is only short of CPU is back by then


def _readable(files: list[int], timeout: float | None = None) -> list[int]:
    return select.select(files, [], [], timeout)[0]


def _take_byte(socket: int) -> None:
    if not os.read(socket, 1):
        raise EOFError


class _Reader:
    def __init__(self, pings: int, pieces: int, *pipes: int) -> None:
        self._pings, self._pieces = pings, pieces
        self._open = list(pipes)
        self._kept = {pipe: bytearray() for pipe in pipes}
        self._dropped = dict.fromkeys(pipes, 0)

    def run(self) -> None:
        while True:
            _readable([self._pings, *self._open])
            while _readable([self._pings], _LOOK_SECONDS):  # a late answer, or the host's end
                _take_byte(self._pings)
            if _readable(self._open, 0) and not self._host_answers():
                self._take_over()

    def _host_answers(self) -> bool:
        os.write(self._pings, b"?")
        if has_answered := bool(_readable([self._pings], _PATIENCE_SECONDS)):
            _take_byte(self._pings)
        return has_answered

    def _take_over(self) -> None:
        os.write(self._pieces, TAKEN_OVER)
        while True:
            self._keep_until_asked()
            # The pipes wait while the host asks, or a flood would never let it finish.
            while _readable([self._pieces], _PATIENCE_SECONDS):
                _take_byte(self._pieces)
                if not self._send_piece():
                    return

    def _keep_until_asked(self) -> None:
        may_lose = False
        while self._pieces not in (ready := _readable([self._pieces, *self._open])):
            if not may_lose and any(len(self._kept[pipe]) + _READ_BYTES > KEPT_BYTES for pipe in ready):
                may_lose = not _readable([self._pieces], _SECONDS_BEFORE_A_LOSS)
            else:
                for pipe in ready:
                    self._keep(pipe)

    def _keep(self, pipe: int) -> None:
        try:
            data = os.read(pipe, _READ_BYTES)
        except BlockingIOError:
            return
        if not data:
            self._open.remove(pipe)
        kept = self._kept[pipe]
        kept += data
        if (excess := len(kept) - KEPT_BYTES) > 0:
            del kept[:excess]
            self._dropped[pipe] += excess

    def _send_piece(self) -> bool:
        """False if there was none left."""
        for index, (pipe, kept) in enumerate(self._kept.items()):
            if piece := kept[:_PIECE_BYTES]:
                os.write(self._pieces, PIECE_HEAD.pack(index, len(piece), self._dropped[pipe]) + piece)
                del kept[:_PIECE_BYTES]
                self._dropped[pipe] = 0
                return True
        os.write(self._pieces, PIECE_HEAD.pack(0, 0, 0))
        return False


if __name__ == "__main__":
    try:
        _Reader(*map(int, sys.argv[1:])).run()
    except (EOFError, ConnectionError):  # the host has gone
        sys.exit()
