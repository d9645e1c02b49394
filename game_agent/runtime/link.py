"""The game's end of the link: a thread that dials the host, and dials again whenever the wire falls."""

import encodings.idna  # noqa: F401  (or a name look-up would import it later, among the game's modules)
import socket
from contextlib import suppress
from threading import Event, get_ident
from typing import Protocol

from ...protocol.connection import VERSION, Connection
from ...protocol.enet_transport import Closed, Opened, Received, Transport
from ...protocol.errors import LocalError, PeerError, Refusal
from ...protocol.link import Link
from ...protocol.messages.base import Message
from ...protocol.messages.session import Connect, Disconnect, GameInfo
from ...protocol.wire import BUSY_POLL_SECONDS, IDLE_POLL_SECONDS, SILENCE_SECONDS, Stopwatch, Wire
from . import descriptors, faults
from .console import say
from .cpython.supervision import trusted
from .standstill import wait_fairly
from .threads import spawn

HOST_GONE_SECONDS = 10.0
_DIAL_SECONDS = 1.0  # ENet backs off from a closed port, so start afresh instead
_RETRY_REFUSED_SECONDS = 5.0
_LOOK_UP_SECONDS = 5.0
_GOODBYE_SECONDS = 2.0  # without progress
_REFUSALS = {
    Refusal.KEY: "the key is wrong; set HITSTOP_KEY to what `hitstop key` prints there",
    Refusal.VERSION: f"it does not speak protocol version {VERSION}; install the same Hitstop on both sides",
    Refusal.FULL: "it has as many games as it takes",
}


class LinkListener(Protocol):
    def describe_game(self) -> GameInfo: ...
    def on_host(self, is_new: bool) -> None: ...
    def on_host_gone(self) -> None: ...
    def on_message(self, message: Message) -> None: ...
    def on_poll(self, elapsed: float) -> None: ...


def _open_transport(host_address: str) -> Transport:
    with descriptors.high_numbers():
        transport = Transport("127.0.0.1" if host_address.startswith("127.") else "0.0.0.0", 0, 1)
    descriptors.keep(*transport.descriptors)
    return transport


class GameLink:
    def __init__(self, hostname: str, port: int, key: str) -> None:
        self._hostname, self._port, self.key = hostname, port, key
        self._next_host: tuple[str, int, str] | None = None
        self._transport: Transport | None = None
        self.reset()

    def reset(self) -> None:
        """Become a game that no host has met. A forked child's copy of the socket would steal packets."""
        self._close_transport()
        self.has_host = False
        self.host_reads_output = False
        self.answered = Event()  # a host has taken this game, or refused it
        self.has_reached_host = False  # one has picked up, though the handshake may not be over
        self._link = Link()
        self._identity = self._link.identity
        self._host_identity = ""
        self._wire: Wire | None = None
        self._thread = 0
        self._is_open = False
        self._numeric_address = ""
        self._until_dial = 0.0
        self._host_silence = 0.0
        self._last_complaint = ""
        self._is_closing = False
        self._closed = Event()

    def start(self, listener: LinkListener) -> None:
        self._listener = listener
        spawn(self._run)

    def turn_to(self, hostname: str, port: int, key: str) -> None:
        """Dial that host from when there is no other."""
        self._next_host = hostname, port, key

    @property
    def address(self) -> str:
        return f"{self._hostname}:{self._port}"

    @property
    def backlog(self) -> int:
        return self._link.backlog

    @property
    def host_answers(self) -> bool:
        """`has_host` stays true for a while after a host is killed or suspended."""
        return self.has_host and self._host_silence < SILENCE_SECONDS

    def finds_port_closed(self) -> bool:
        """Only this machine says so at once. ENet would dial on, and ignores this one byte."""
        if self._hostname != "localhost" and not self._hostname.startswith("127."):
            return False
        with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.connect((self._hostname, self._port))
            probe.send(b"\0")
            return probe.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR) != 0
        return False

    def send(self, message: Message, *, even_if_away: bool = False) -> None:
        """From any thread, without waiting. With no host it is dropped, unless one that returns needs it."""
        if self.has_host or (even_if_away and self._host_identity):
            self._link.send(message)
            self.wake()

    def wake(self) -> None:
        # On its own thread the queue is sent next anyway, and each system call costs a wait for the GIL.
        if (transport := self._transport) and get_ident() != self._thread:
            transport.wake()

    def close(self, goodbye: Disconnect | None) -> None:
        """The thread ends once the host has what is queued."""
        if goodbye:
            self.send(goodbye)
        self._is_closing = True
        self.wake()

    def wait_sent(self) -> None:
        for _ in range(int(_GOODBYE_SECONDS / BUSY_POLL_SECONDS)):
            if not self.host_answers or self._link.is_drained or self._closed.wait(BUSY_POLL_SECONDS):
                return

    def wait_closed(self) -> None:
        backlog = None
        while backlog != self.backlog:
            backlog = self.backlog
            if not self._transport or wait_fairly(self._closed, _GOODBYE_SECONDS):
                return

    def _close_transport(self) -> None:
        self.has_host = False
        if self._transport:
            descriptors.release(*self._transport.descriptors)
            self._transport.close()
        self._transport = None

    def _run(self) -> None:
        watch, self._thread = Stopwatch(), get_ident()
        try:
            with trusted():
                while not self._is_closing or (self.has_host and not self._link.is_drained):
                    self._turn(watch)
        except Exception as error:
            faults.give_up(error)
        finally:
            with trusted():
                self._hang_up()
                self._close_transport()
            self.answered.set()
            self._closed.set()

    def _turn(self, watch: Stopwatch) -> None:
        if self._next_host and not self.has_host:
            self._hang_up()
            (self._hostname, self._port, self.key), self._next_host = self._next_host, None
            self._numeric_address, self._until_dial = "", 0.0
        if not self._wire and self._until_dial <= 0:
            self._dial()
        if not self._transport:
            Event().wait(IDLE_POLL_SECONDS)
        else:
            is_busy = self.has_host and not self._link.is_drained
            for event in self._transport.poll(BUSY_POLL_SECONDS if is_busy else IDLE_POLL_SECONDS):
                if self._wire and event.peer == self._wire.peer:
                    self._on_event(self._wire, event)
                else:  # someone has dialled the game, and would fill its only slot
                    self._transport.drop(event.peer)
        elapsed = watch.lap()
        self._listener.on_poll(elapsed)
        self._until_dial -= elapsed
        self._host_silence += elapsed
        if self._wire and self._transport:
            self._wire.pump(elapsed)
            self._transport.flush()
            if self._wire.silence > (SILENCE_SECONDS if self._is_open else _DIAL_SECONDS):
                self._hang_up()
        if self.has_host and self._host_silence > HOST_GONE_SECONDS:
            say(f"lost the host at {self.address}; the game runs on, and joins the next one")
            self._lose_host()

    def _dial(self) -> None:
        try:
            self._numeric_address = self._numeric_address or socket.gethostbyname(self._hostname)
            self._transport = self._transport or _open_transport(self._numeric_address)
            peer = self._transport.connect(self._numeric_address, self._port)
        except (OSError, UnicodeError, MemoryError, LocalError) as error:
            cause = "the link is IPv4 only" if ":" in self._hostname else error
            self._complain(f"cannot reach {self.address}: {cause}", _LOOK_UP_SECONDS)
            return
        connection = Connection(self.key, initiator=True)
        self._wire = Wire(self._transport, peer, connection, self._numeric_address, self._port)

    def _on_event(self, wire: Wire, event: Opened | Received | Closed) -> None:
        try:
            if isinstance(event, Opened):
                self._is_open = self.has_reached_host = True
                wire.silence = 0.0
                wire.send_handshake()
            elif isinstance(event, Received):
                self._on_packet(wire, event.packet)
            else:
                self._hang_up()
                self._until_dial = IDLE_POLL_SECONDS
                with suppress(ValueError, KeyError):
                    cause = _REFUSALS[Refusal(event.code)]
                    self._complain(
                        f"the host at {self.address} refused this game: {cause}", _RETRY_REFUSED_SECONDS
                    )
        except PeerError as error:
            self._hang_up()
            if not wire.link:
                self._complain(f"cannot join the host at {self.address}: {error}", _DIAL_SECONDS)

    def _on_packet(self, wire: Wire, packet: bytes) -> None:
        if wire.link:
            message = wire.link.receive(wire.open(packet))
            self._host_silence = 0.0
            if isinstance(message, Disconnect) and message.reason == "quit":
                wire.pump(0)  # the acknowledgement, which the host waits for
                self._hang_up()
                self._until_dial = _DIAL_SECONDS
                self._lose_host()
            elif message:
                self._listener.on_message(message)
        elif wire.connection.is_sealed:
            self._welcome(wire, wire.open_connect(packet))
        else:
            wire.connection.read_handshake(packet)
            game = self._listener.describe_game()
            wire.send_connect(Connect(self._identity, self._host_identity, self._link.received, game))

    def _welcome(self, wire: Wire, hello: Connect) -> None:
        is_new = hello.identity != self._host_identity
        if is_new:
            self._lose_host()
            self._link, self._host_identity = Link(), hello.identity
        self._link.resume(hello.received)
        wire.link = self._link
        self._host_silence, self._last_complaint = 0.0, ""
        self.host_reads_output = hello.reads_output
        if not self.has_host:
            self.has_host = True
            self._listener.on_host(is_new)
        self.answered.set()

    def _lose_host(self) -> None:
        if self.has_host:
            self.has_host = False
            self._listener.on_host_gone()

    def _hang_up(self) -> None:
        if self._wire and self._transport:
            self._wire.pump(0)
            self._transport.drop(self._wire.peer)
        self._wire, self._is_open = None, False

    def _complain(self, text: str, retry_in: float) -> None:
        self._until_dial = retry_in
        if text != self._last_complaint and not self.has_host:
            self._last_complaint = text
            say(text)
            self.answered.set()
