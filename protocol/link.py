"""A stream of messages that outlives its connections: each arrives once and in order. No I/O.

Messages are cut into pieces. Both sides count pieces, and the sender keeps each until the other side
has acknowledged that count. A new connection starts by swapping counts and sending the rest again.
"""

import os
import struct
from collections import deque
from collections.abc import Hashable

from .codec import INT32, MAX_MESSAGE_BYTES, decode, encode, read_int32
from .errors import PeerError
from .messages.base import Delivery, Message

PIECE_BYTES = 16 * 1024  # a large ENet packet delays all that follows it
WINDOW_BYTES = 64 * 1024  # ENet's own queue has no limit

_ACK, _PART, _LAST_PART = -200, -201, -202
_COUNT = struct.Struct("<Q")


class Link:
    """Any thread may call `send`; one thread calls the rest."""

    def __init__(self) -> None:
        self.identity = os.urandom(16).hex()
        self.received = 0
        self.last_size = 0  # of the message that `receive` gave last, in bytes
        self.is_swamped = False  # while it is, nothing more is acknowledged, so the sender's window fills
        self._acknowledged = 0
        self._unacknowledged_bytes = 0
        self._reliable: deque[bytes] = deque()
        self._newest: dict[Hashable, bytes] = {}
        self._again: deque[bytes] = deque()  # pieces that an old connection may have lost
        self._rest: memoryview | None = None  # of a long message, which is cut only as the window lets it out
        self._in_flight: deque[bytes] = deque()
        self._in_flight_bytes = 0
        self._confirmed = 0
        self._queued_bytes = 0
        self._taken_bytes = 0
        self._parts = bytearray()

    @property
    def backlog(self) -> int:
        """Bytes that wait for the window. Whoever can flood the link holds back while this is high."""
        return self._queued_bytes - self._taken_bytes

    @property
    def is_drained(self) -> bool:
        return not (self._reliable or self._newest or self._again or self._rest or self._in_flight)

    def send(self, message: Message) -> None:
        data = encode(message)
        if message.DELIVERY is Delivery.SEQUENCED:
            self._newest[message.ID, message.slot] = data
        else:
            self._queued_bytes += len(data)
            self._reliable.append(data)

    def outgoing(self, heartbeat: bool = False) -> list[bytes]:
        """The pieces to seal and send now."""
        pieces = []
        count = self._acknowledged if self.is_swamped else self.received
        if heartbeat or count != self._acknowledged:
            self._acknowledged = count
            if count == self.received:
                self._unacknowledged_bytes = 0
            pieces.append(INT32.pack(_ACK) + _COUNT.pack(count))
        # One round of live values goes first, so a flood cannot starve them, nor they the rest.
        live = deque(self._newest)
        while self._in_flight_bytes < WINDOW_BYTES and (piece := self._next_piece(live)):
            self._in_flight.append(piece)
            self._in_flight_bytes += len(piece)
            pieces.append(piece)
        return pieces

    def _next_piece(self, live: deque[Hashable]) -> bytes | None:
        if self._again:
            return self._again.popleft()
        if not self._rest:
            if not (live or self._reliable):
                return None
            data = self._newest.pop(live.popleft()) if live else self._take_reliable()
            if len(data) <= PIECE_BYTES:
                return data
            self._rest = memoryview(data)
        part, self._rest = self._rest[:PIECE_BYTES], self._rest[PIECE_BYTES:] or None
        return INT32.pack(_PART if self._rest else _LAST_PART) + part

    def _take_reliable(self) -> bytes:
        self._taken_bytes += len(self._reliable[0])
        return self._reliable.popleft()

    def receive(self, piece: bytes) -> Message | None:
        identifier, start = read_int32(piece, 0)
        if identifier == _ACK:
            if len(piece) != start + _COUNT.size:
                raise PeerError("an acknowledgement has the wrong size")
            self._confirm(_COUNT.unpack_from(piece, start)[0])
            return None
        if self._unacknowledged_bytes >= WINDOW_BYTES:
            raise PeerError(f"it sent more than the window of {WINDOW_BYTES >> 10} KiB ahead")
        self._unacknowledged_bytes += len(piece)
        self.received += 1
        if identifier not in (_PART, _LAST_PART):
            return self._decode(piece)
        self._parts += piece[start:]
        if len(self._parts) > MAX_MESSAGE_BYTES:
            self._parts.clear()
            raise PeerError(f"a message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
        if identifier == _PART:
            return None
        whole, self._parts = self._parts, bytearray()
        return self._decode(whole)

    def _decode(self, data: bytes | bytearray) -> Message:
        self.last_size = len(data)
        return decode(data)

    def resume(self, peer_received: int) -> None:
        """Start on a new connection."""
        self._confirm(peer_received)
        self._acknowledged, self._unacknowledged_bytes = self.received, 0
        self._again.extendleft(reversed(self._in_flight))
        self._in_flight.clear()
        self._in_flight_bytes = 0

    def _confirm(self, count: int) -> None:
        if not 0 <= count - self._confirmed <= len(self._in_flight):
            raise PeerError("an acknowledgement names pieces that were not sent")
        while self._confirmed < count:
            self._in_flight_bytes -= len(self._in_flight.popleft())
            self._confirmed += 1
