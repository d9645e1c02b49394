import socket
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitstop.protocol.codec import INT32, encode
from hitstop.protocol.connection import Connection
from hitstop.protocol.enet_transport import Opened, Received, Transport
from hitstop.protocol.errors import LocalError, PeerError
from hitstop.protocol.link import PIECE_BYTES, WINDOW_BYTES, Link
from hitstop.protocol.messages.base import MESSAGE_TYPES, Delivery
from hitstop.protocol.messages.session import Notice
from hitstop.protocol.wire import Wire

KEY = "k" * 32


def carry(sender, receiver, most=None):
    return list(filter(None, map(receiver.receive, sender.outgoing()[:most])))


@given(st.lists(st.integers(0, 5 * PIECE_BYTES), max_size=8), st.lists(st.integers(0, 5), max_size=8))
def test_messages_arrive_once_and_in_order_however_often_the_connection_falls(sizes, falls):
    sender, receiver, arrived = Link(), Link(), []
    sent = [Notice(str(number) * size) for number, size in enumerate(sizes)]
    for message in sent:
        sender.send(message)
    for pieces_before_the_fall in falls:
        arrived += carry(sender, receiver, pieces_before_the_fall)
        sender.resume(receiver.received)
        receiver.resume(sender.received)
    while not sender.is_drained:
        arrived += carry(sender, receiver)
        carry(receiver, sender)
    assert arrived == sent


def test_a_swamped_receiver_holds_the_sender_to_one_window():
    sender, receiver = Link(), Link()
    receiver.is_swamped = True
    for _ in range(100):
        sender.send(Notice("x" * 10_000))
    arrived = []
    for _ in range(5):
        arrived += carry(sender, receiver)
        carry(receiver, sender)
    assert len(arrived) == WINDOW_BYTES // 10_000 + 1
    assert sender.backlog > 900_000


def test_both_delivery_classes_over_real_enet(monkeypatch):
    class Live(Notice):
        ID, DELIVERY = -999, Delivery.SEQUENCED

    monkeypatch.setitem(MESSAGE_TYPES, Live.ID, Live)
    here, there = Transport("127.0.0.1", 0, 1), Transport("127.0.0.1", 0, 2)
    here.connect("127.0.0.1", there.port)
    links, wires, arrived = {here: Link(), there: Link()}, {}, []
    for number in "123":
        links[here].send(Live(number))
        links[here].send(Notice(number * 100_000))
    while len(arrived) < 4:
        for side in (here, there):
            for event in side.poll(0.001):
                if isinstance(event, Opened):
                    wires[side] = Wire(
                        side, event.peer, Connection(KEY, initiator=side is here), event.address, event.port
                    )
                    wires[side].send_handshake() if side is here else None
                elif isinstance(event, Received) and wires[side].link:
                    arrived += filter(None, [links[side].receive(wires[side].open(event.packet))])
                elif isinstance(event, Received):
                    wires[side].connection.read_handshake(event.packet)
                    wires[side].send_handshake() if side is there else None
                    wires[side].link = links[side]
            wires[side].pump(0) if side in wires else None
    assert arrived == [Live("3"), *(Notice(number * 100_000) for number in "123")]
    with pytest.raises(LocalError, match="the port is in use"):
        Transport("127.0.0.1", there.port, 1)
    here.close()
    there.close()


def test_a_call_leaves_at_the_next_poll_with_no_wait():
    here = Transport("127.0.0.1", 0, 1)
    with socket.socket(type=socket.SOCK_DGRAM) as there:
        there.bind(("127.0.0.1", 0))
        here.connect(*there.getsockname())
        alarm = threading.Timer(30, here.wake)
        alarm.start()
        here.poll(60)
        assert alarm.is_alive()
        alarm.cancel()
        there.settimeout(30)
        assert there.recv(2000)
    here.close()


def test_an_endless_message_is_refused_at_the_limit():
    receiver = Link()
    with pytest.raises(PeerError, match="limit of 16 MiB"):
        for _ in range(2000):
            receiver.receive(INT32.pack(-201) + bytes(PIECE_BYTES))
            receiver.outgoing()


def test_a_sender_that_ignores_the_window_is_refused():
    receiver, piece = Link(), encode(Notice("x" * 10_000))
    receiver.is_swamped = True
    with pytest.raises(PeerError, match="window of 64 KiB"):
        for _ in range(100):
            receiver.receive(piece)
            receiver.outgoing(heartbeat=True)
    assert receiver.received == WINDOW_BYTES // 10_000 + 1
