"""One sealed ENet connection, and the link that it carries once both sides have said CONNECT."""

from time import monotonic
from typing import TYPE_CHECKING

from .codec import decode, encode
from .enet_transport import Transport
from .errors import PeerError
from .link import Link
from .messages.session import Connect

if TYPE_CHECKING:
    from .connection import Connection

HEARTBEAT_SECONDS = 1.0
SILENCE_SECONDS = 4.0  # ENet's own patience varies from 5 to 30 s, and the binding cannot set it
BUSY_POLL_SECONDS = 0.01  # ENet sends a lost packet again only when it is serviced
IDLE_POLL_SECONDS = 0.05


class Stopwatch:
    """Counts only time in which this thread could run, so our own suspension is not the peer's silence."""

    _LONGEST_TURN = 0.5

    def __init__(self) -> None:
        self._last = monotonic()

    def lap(self) -> float:
        before, self._last = self._last, monotonic()
        return min(self._last - before, self._LONGEST_TURN)


class Wire:
    def __init__(
        self, transport: Transport, peer: int, connection: "Connection", address: str, port: int
    ) -> None:
        self.peer = peer
        self.address, self.port = address, port
        self.connection = connection
        self.link: Link | None = None
        self.silence = 0.0
        self._transport = transport
        self._since_heartbeat = 0.0

    def send_handshake(self) -> None:
        self._transport.send(self.peer, self.connection.write_handshake())

    def send_connect(self, hello: Connect) -> None:
        self._transport.send(self.peer, self.connection.seal(encode(hello)))

    def open_connect(self, packet: bytes) -> Connect:
        hello = decode(self.connection.open(packet))
        if not isinstance(hello, Connect):
            raise PeerError("the first message must be CONNECT")
        return hello

    def open(self, packet: bytes) -> bytes:
        piece = self.connection.open(packet)
        self.silence = 0.0
        return piece

    def pump(self, elapsed: float) -> None:
        self.silence += elapsed
        self._since_heartbeat += elapsed
        if self.link is None:
            return
        if heartbeat := self._since_heartbeat >= HEARTBEAT_SECONDS:
            self._since_heartbeat = 0.0
        for piece in self.link.outgoing(heartbeat):
            self._transport.send(self.peer, self.connection.seal(piece))
