"""The host's end of the links: a thread that takes games, checks their key, and keeps each link alive."""

import socket
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from ...protocol.enet_transport import Closed, Opened, Received, Transport
from ...protocol.errors import LocalError, PeerError, Refusal, Refused
from ...protocol.link import Link
from ...protocol.messages.base import Message
from ...protocol.messages.session import Connect, GameInfo
from ...protocol.wire import BUSY_POLL_SECONDS, SILENCE_SECONDS, Stopwatch, Wire

MAX_GAMES = 32
MAX_STRANGERS = 16  # peers that have not proved the key; ENet may hold 32 MiB for each
STRANGER_SECONDS = 3.0
_IDLE_POLL_SECONDS = 0.25
_ROUND_SECONDS = 0.1  # between visits to every game, for heartbeats and silences
_MOST_UNREAD_BYTES = 1024 * 1024  # that the model has not taken yet, or that a game has not
_BYTES_OF_AN_OBJECT = 256


@dataclass(eq=False)
class RemoteAgent:
    """The agent in one game process, over however many connections."""

    identity: str
    info: GameInfo
    address: str
    port: int
    link: Link
    wake: "Callable[[RemoteAgent], None]"
    wire: Wire | None = None
    silence: float = 0.0
    is_forgotten: bool = False
    is_dropped: bool = False

    def drop(self) -> None:
        """Its process is being killed, so it will never hang up. ENet's slot is needed at once."""
        self.is_forgotten = self.is_dropped = True
        self.wake(self)

    def send(self, message: Message) -> None:
        self.link.send(message)
        self.wake(self)

    @property
    def is_flushed(self) -> bool:
        return self.link.is_drained or not self.wire


class ServerListener(Protocol):
    """Called through `post`, so on the model's thread."""

    def on_join(self, remote: RemoteAgent) -> None: ...
    def on_message(self, remote: RemoteAgent, message: Message) -> None: ...
    def on_complaint(self, text: str) -> None: ...
    def on_fault(self, error: Exception) -> None: ...


class Server:
    def __init__(
        self,
        address: str,
        port: int,
        key: str,
        listener: ServerListener,
        post: Callable[[Callable[[], None]], object],
    ) -> None:
        try:
            self.address = socket.gethostbyname(address) if address else ""
        except (OSError, UnicodeError) as error:
            raise LocalError(f"cannot listen on {address}: it is no IPv4 address or known name") from error
        if not self.address:
            raise LocalError("the address to listen on is empty; 0.0.0.0 means every interface")
        self.launches: set[str] = set()  # the tokens of processes whose output the host reads itself
        self._transport = Transport(self.address, port, MAX_GAMES + 2 * MAX_STRANGERS)
        self.port = self._transport.port
        self._key, self._listener, self._post = key, listener, post
        self._wires: dict[int, Wire] = {}
        self._remotes: dict[str, RemoteAgent] = {}
        self._by_peer: dict[int, RemoteAgent] = {}
        self._busy: set[RemoteAgent] = set()
        self._deliveries: list[Callable[[], None]] = []
        self._received_bytes = self._read_bytes = 0
        self._complaints: set[str] = set()
        self._stopwatch, self._since_round = Stopwatch(), 0.0
        self._is_closing = False
        self._thread = threading.Thread(target=self._run, name="hitstop server", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_closing = True
        self._transport.wake()
        self._thread.join()

    def _run(self) -> None:
        while not self._is_closing:
            try:
                self._serve()
            except Exception as error:
                self._post(partial(self._listener.on_fault, error))
                time.sleep(_ROUND_SECONDS)  # so that a lasting fault does not take a whole core
        for wire in list(self._wires.values()):
            self._drop(wire)
        self._transport.close()

    def _serve(self) -> None:
        for event in self._transport.poll(BUSY_POLL_SECONDS if self._busy else _IDLE_POLL_SECONDS):
            self._on_event(event)
        if self._deliveries:  # before we acknowledge them, since the game may then exit
            self._post(partial(self._deliver, self._deliveries, self._received_bytes))
            self._deliveries = []
        self._serve_the_busy()
        self._since_round += self._stopwatch.lap()
        if self._since_round >= _ROUND_SECONDS:
            elapsed, self._since_round = self._since_round, 0.0
            self._keep_alive(elapsed)
        self._transport.flush()

    def _deliver(self, calls: list[Callable[[], None]], received_bytes: int) -> None:
        self._read_bytes = received_bytes
        for call in calls:
            try:
                call()
            except Exception as error:
                self._listener.on_fault(error)

    def _wake_for(self, remote: RemoteAgent) -> None:
        self._busy.add(remote)
        self._transport.wake()

    def _serve_the_busy(self) -> None:
        """Visits only games with traffic, so that a message costs the same however many games there are."""
        unread = self._received_bytes - self._read_bytes
        for remote in list(self._busy):
            self._busy.discard(remote)  # first, so that a `send` from now on puts it back
            remote.link.is_swamped = max(unread, remote.link.backlog) > _MOST_UNREAD_BYTES
            if remote.wire and remote.is_dropped:
                self._drop(remote.wire)
            elif remote.wire:
                remote.wire.pump(0)
                if remote.link.is_swamped or not remote.is_flushed:
                    self._busy.add(remote)

    def _keep_alive(self, elapsed: float) -> None:
        for remote in self._remotes.values():
            remote.silence += elapsed
        for wire in list(self._wires.values()):
            wire.pump(elapsed)
            if wire.silence > (SILENCE_SECONDS if wire.link else STRANGER_SECONDS):
                self._drop(wire)
        # A game that has left keeps its wire until it hangs up, in case our last acknowledgement is lost.
        self._remotes = {
            key: each for key, each in self._remotes.items() if each.wire or not each.is_forgotten
        }

    def _on_event(self, event: Opened | Received | Closed) -> None:
        if isinstance(event, Opened):
            from ...protocol.connection import Connection  # slow to import, so not before a launch

            strangers = [wire for wire in self._wires.values() if not wire.link]
            if len(strangers) >= MAX_STRANGERS:
                self._drop(strangers[0])
            connection = Connection(self._key, initiator=False)
            self._wires[event.peer] = Wire(self._transport, event.peer, connection, event.address, event.port)
        elif wire := self._wires.get(event.peer):
            try:
                if isinstance(event, Received):
                    self._on_packet(wire, event.packet)
                else:
                    self._drop(wire)
            except PeerError as error:
                self._complain(f"{'dropped' if wire.link else 'refused'} a game at {wire.address}: {error}")
                self._drop(wire, error.refusal if isinstance(error, Refused) else Refusal.NONE)
            except Exception as error:  # the game dials again, and the link makes up what was missed
                self._deliveries.append(partial(self._listener.on_fault, error))
                if wire.peer in self._wires:
                    self._drop(wire)

    def _on_packet(self, wire: Wire, packet: bytes) -> None:
        if wire.link:
            remote, piece = self._by_peer[wire.peer], wire.open(packet)
            remote.silence = 0.0
            self._busy.add(remote)
            if message := wire.link.receive(piece):
                self._received_bytes += wire.link.last_size + _BYTES_OF_AN_OBJECT
                self._deliveries.append(partial(self._listener.on_message, remote, message))
        elif wire.connection.is_sealed:  # a handshake can be replayed; only a sealed message proves the key
            self._welcome(wire, wire.open_connect(packet))
        else:
            wire.connection.read_handshake(packet)
            wire.send_handshake()

    def _welcome(self, wire: Wire, hello: Connect) -> None:
        if hello.game is None:
            raise PeerError("its CONNECT does not say which game it is")
        remote = self._remotes.get(hello.identity)
        if remote and remote.wire:
            self._drop(remote.wire)
        if remote and not remote.is_forgotten:
            remote.link.resume(hello.received if hello.peer == remote.link.identity else 0)
        elif sum(not each.is_forgotten for each in self._remotes.values()) >= MAX_GAMES:
            raise Refused(Refusal.FULL, f"this host already has its limit of {MAX_GAMES} games")
        else:
            remote = RemoteAgent(hello.identity, hello.game, wire.address, wire.port, Link(), self._wake_for)
            self._remotes[hello.identity] = remote
            self._deliveries.append(partial(self._listener.on_join, remote))
        reads_output = hello.game.launch in self.launches and not hello.game.is_redirected
        wire.send_connect(
            Connect(remote.link.identity, hello.identity, remote.link.received, None, reads_output)
        )
        wire.link, wire.silence = remote.link, 0.0
        remote.wire, remote.silence = wire, 0.0
        self._by_peer[wire.peer] = remote
        self._busy.add(remote)

    def _drop(self, wire: Wire, refusal: Refusal = Refusal.NONE) -> None:
        del self._wires[wire.peer]
        if remote := self._by_peer.pop(wire.peer, None):
            remote.wire = None
        self._transport.drop(wire.peer, refusal)

    def _complain(self, text: str) -> None:
        """Once each, since a refused game keeps trying."""
        if text not in self._complaints and len(self._complaints) < 100:
            self._complaints.add(text)
            self._deliveries.append(partial(self._listener.on_complaint, text))
