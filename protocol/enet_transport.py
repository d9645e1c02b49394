"""Reliable packets over ENet. The only module that knows the binding, and its sharp edges."""

import itertools
import selectors
import socket
from contextlib import suppress
from typing import Any

import enet

from .errors import LocalError
from .messages.base import record

_EVENTS_PER_POLL = 256  # a flood must not keep the caller from its timers
# Not kqueue, which a forked child on macOS does not inherit and so cannot close.
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)


@record
class Opened:
    peer: int
    address: str
    port: int


@record
class Received:
    peer: int
    packet: bytes


@record
class Closed:
    peer: int
    code: int


Event = Opened | Received | Closed


class Transport:
    """One thread owns it; only `wake` is for the others.

    Peers are numbers that are never reused, because ENet's own peer objects point at whoever takes their
    slot next, and crash the process once their host is freed. A call is never taken into the last free slot.
    """

    def __init__(self, address: str, port: int, slots: int) -> None:
        try:
            self._host = enet.Host(enet.Address(address.encode(), port), slots, 1, 0, 0)
        except (MemoryError, OSError) as error:  # the binding's word for a failed bind
            cause = "the port is in use, or the address is not this machine's"
            raise LocalError(f"cannot listen on {address}:{port}: {cause}") from error
        self._slots: list[Any] = self._host.peers
        self._peers: dict[int, Any] = {}
        self._by_slot: dict[int, int] = {}
        self._numbers = itertools.count(1)
        self._more = False
        borrowed = socket.socket(fileno=self._host.socket.fileno())
        borrowed.set_inheritable(False)
        self.port: int = borrowed.getsockname()[1]
        self._wake_in, self._wake_out = socket.socketpair()
        self._wake_out.setblocking(False)
        self.descriptors = borrowed.fileno(), self._wake_in.fileno(), self._wake_out.fileno()
        self._selector = _Selector()
        self._selector.register(borrowed.detach(), selectors.EVENT_READ)
        self._selector.register(self._wake_in, selectors.EVENT_READ)

    def connect(self, address: str, port: int) -> int:
        """`address` is numeric: the binding would hold the GIL while it looked a name up."""
        self._more = True  # ENet sends the call only when it is serviced, so the next poll must not wait
        return self._adopt(self._host.connect(enet.Address(address.encode(), port), 1))

    def send(self, peer: int, packet: bytes) -> None:
        # A refused send means that the peer is going; its Closed event follows.
        if peer in self._peers:
            self._peers[peer].send(0, enet.Packet(packet, enet.PACKET_FLAG_RELIABLE))

    def drop(self, peer: int, code: int = 0) -> None:
        """Hang up at once. No Closed event follows."""
        if (native := self._peers.pop(peer, None)) is not None:
            del self._by_slot[native.incomingPeerID]
            self.flush()
            native.disconnect_now(code)

    def flush(self) -> None:
        self._host.flush()

    def wake(self) -> None:
        with suppress(OSError):  # full means awake; closed means gone
            self._wake_out.send(b"!")

    def poll(self, timeout: float) -> list[Event]:
        # ENet's own wait holds the GIL, so wait here and give it no time.
        for ready, _ in self._selector.select(0 if self._more else timeout):
            if ready.fileobj is self._wake_in:
                self._wake_in.recv(4096)
        events: list[Event] = []
        self._more = True
        for _ in range(_EVENTS_PER_POLL):
            try:
                native = self._host.service(0)
            except OSError:  # an oversized datagram, or no route; the host is still good
                self._more = bool(events)
                break
            if native.type == enet.EVENT_TYPE_NONE:
                self._more = False
                break
            events += self._translate(native)
        self._make_room()
        return events

    def _make_room(self) -> None:
        """A call that nobody completes gives no event, and holds its slot for up to 30 s.

        A host that was suspended wakes to one for each second that each game has been dialling.
        """
        if all(slot.state != enet.PEER_STATE_DISCONNECTED for slot in reversed(self._slots)):
            for slot in self._slots:
                if slot.state == enet.PEER_STATE_ACKNOWLEDGING_CONNECT:
                    slot.disconnect_now()

    def _translate(self, event: Any) -> list[Event]:
        # A packet leaks unless it is read, so read it even for a peer that we have dropped.
        packet = event.packet.data if event.type == enet.EVENT_TYPE_RECEIVE else b""
        peer = self._by_slot.get(event.peer.incomingPeerID)
        if event.type == enet.EVENT_TYPE_CONNECT:
            return [Opened(peer or self._adopt(event.peer), event.peer.address.host, event.peer.address.port)]
        if peer is None:
            return []
        if event.type == enet.EVENT_TYPE_RECEIVE:
            return [Received(peer, packet)]
        del self._peers[peer], self._by_slot[event.peer.incomingPeerID]
        return [Closed(peer, event.data)]

    def _adopt(self, native: Any) -> int:
        peer = next(self._numbers)
        self._peers[peer] = native
        self._by_slot[native.incomingPeerID] = peer
        return peer

    def close(self) -> None:
        """Sends nothing, so a forked child may close its copy."""
        self._peers.clear()
        self._slots.clear()
        self._host = None
        self._selector.close()
        self._wake_in.close()
        self._wake_out.close()
