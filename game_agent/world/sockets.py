"""A socket's own timeout on game time. After a stop, the rest of it is spent in a selector."""

import os
import selectors
import socket
import sys
from collections.abc import Callable, Mapping
from selectors import EVENT_READ, EVENT_WRITE
from typing import Any

from ..runtime.patcher import Patcher
from ..runtime.threads import hide_our_frames
from .clocks import GameClock
from .waits import Waits

_Call = Callable[..., Any]
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)
_timeout_of = socket.socket.gettimeout
_CALLS = {
    EVENT_READ: ("_accept", "recv", "recv_into", "recvfrom", "recvfrom_into", "recvmsg", "recvmsg_into"),
    EVENT_WRITE: ("send", "sendto", "sendmsg"),
}
_SSL_CALLS = {EVENT_READ: ("read", "do_handshake"), EVENT_WRITE: ("send", "write")}


class SocketTimeouts:
    def __init__(self, clock: GameClock, waits: Waits) -> None:
        self._clock, self._waits = clock, waits

    def install(self, patcher: Patcher) -> None:
        def patch(owner: Any, calls: Mapping[int, tuple[str, ...]]) -> None:
            for event, names in calls.items():
                for name in names:
                    if plain := getattr(owner, name, None):
                        patcher.stand_in(owner, name, self._on_game_time(plain, event, plain))

        kind = socket.socket
        patch(kind, _CALLS)
        patcher.stand_in(kind, "connect", self._on_game_time(kind.connect, EVENT_WRITE, _end_connect))
        patcher.stand_in(kind, "sendall", self._in_pieces(kind.sendall, kind.send))
        patcher.after_import("ssl", lambda ssl: patch(getattr(ssl, "SSLSocket", None), _SSL_CALLS))

    def _on_game_time(self, plain: _Call, event: int, go_on: _Call) -> _Call:
        waits, is_finalizing = self._waits, sys.is_finalizing

        def call(sock: Any, /, *args: Any, **kwargs: Any) -> Any:
            if is_finalizing():
                return plain(sock, *args, **kwargs)
            try:
                if not (seconds := _timeout_of(sock)):
                    return plain(sock, *args, **kwargs)
                since, end = waits.mark(), waits.now() + seconds
                try:
                    return plain(sock, *args, **kwargs)
                except TimeoutError as error:
                    is_early = waits.has_frozen_since(since) and not self._clock.exempts_thread()
                    if error.errno or not (is_early and _gets_ready(sock, event, end - waits.now())):
                        raise
                return go_on(sock, *args, **kwargs)
            except BaseException as error:
                hide_our_frames(error)
                raise

        return call

    def _in_pieces(self, plain: _Call, send: _Call) -> _Call:
        """A `sendall` that runs out does not tell how much it has sent, so it cannot be made again."""
        is_finalizing = sys.is_finalizing

        def sendall(sock: Any, /, *args: Any, **kwargs: Any) -> Any:
            if is_finalizing():
                return plain(sock, *args, **kwargs)
            try:
                seconds = _timeout_of(sock)
                if kwargs or not (seconds and args and isinstance(args[0], bytes | bytearray)):
                    return plain(sock, *args, **kwargs)
                end, rest = self._waits.now() + seconds, memoryview(args[0])
                while rest := rest[send(sock, rest, *args[1:]) :]:
                    if not _gets_ready(sock, EVENT_WRITE, end - self._waits.now()):
                        raise TimeoutError("timed out")
            except BaseException as error:
                hide_our_frames(error)
                raise

        return sendall


def _gets_ready(sock: socket.socket, event: int, seconds: float) -> bool:
    if seconds <= 0 or sock.fileno() < 0:
        return False
    with _Selector() as selector:
        selector.register(sock, event)
        return bool(selector.select(seconds))


def _end_connect(sock: socket.socket, address: object) -> None:
    if number := sock.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
        raise OSError(number, os.strerror(number))
