"""Loss, delay and meddling between the two sides."""

import itertools
import random
import socket
import time

import pytest

from hitstop.debugger_host.backends.server import MAX_STRANGERS
from hitstop.game_agent.attachment import HOST_WAIT_SECONDS
from hitstop.protocol.enet_transport import Closed, Opened, Transport
from support.host import GAMES
from support.relay import Relay


def stopped_behind(host, relay):
    host.script = GAMES / "core/calls.py"
    host.set("call")
    host.start_game(host.script, flags=relay.flags)
    assert host.go() == "call"
    host.do("!seen = []")


def assert_commands_take_effect_once_and_in_order(host, count):
    for number in range(count):
        host.send(f"!seen.append({number}); padding = {'x' * 3000!r}")
    for _ in range(count):
        host.wait_for("result")
    assert host.value("seen") == str(list(range(count)))
    assert (host.go("next"), len(host.all("joined"))) == ("after_call", 1)


@pytest.mark.first
def test_loss_reordering_and_delay(start_host):
    host = start_host()
    with Relay(host.port, loss=0.05, delay=0.1) as relay:
        stopped_behind(host, relay)
        assert_commands_take_effect_once_and_in_order(host, 25)


@pytest.mark.first
def test_a_game_waits_for_a_slow_handshake_and_its_stop_outlasts_a_cut_link(start_host):
    times = []

    def hold_up_the_handshake(datagram, sender, chance):
        times.append(time.monotonic())
        return [] if b"HITSTOP" in datagram and times[-1] < times[0] + HOST_WAIT_SECONDS else [datagram]

    host = start_host()
    with Relay(host.port, meddle=hold_up_the_handshake) as relay:
        stopped_behind(host, relay)
        relay.is_cut = True
        host.send("!seen.append('once')")
        time.sleep(3)  # the fault itself
        relay.is_cut = False
        host.wait_for("result")
        assert (host.value("seen"), host.go("next")) == ("['once']", "after_call")


def test_altered_truncated_and_replayed_packets_change_nothing(start_host):
    sent, altered, large = {}, [], itertools.count(1)

    def meddle(datagram, sender, chance):
        earlier = sent.setdefault(sender, [])
        earlier.append(datagram)
        copies = [datagram, chance.choice(earlier), datagram[: chance.randrange(len(datagram))]]
        if len(datagram) > 100 and next(large) in (10, 60, 110):
            copies[0] = datagram[:-5] + bytes([datagram[-5] ^ 1]) + datagram[-4:]
            altered.append(datagram)
        return copies

    host = start_host()
    with Relay(host.port, meddle=meddle) as relay:
        stopped_behind(host, relay)
        assert_commands_take_effect_once_and_in_order(host, 60)
    assert len(altered) == 3


def test_peers_without_the_key_cannot_disturb_a_game(run):
    host = run("core/calls.py", at="call")
    chance = random.Random(1)
    with socket.socket(type=socket.SOCK_DGRAM) as noise:
        for size in [*range(200), 5000, 60_000]:
            noise.sendto(chance.randbytes(size), ("127.0.0.1", host.port))
    strangers = Transport("127.0.0.1", 0, 2 * MAX_STRANGERS)
    waiting = {strangers.connect("127.0.0.1", host.port) for _ in range(2 * MAX_STRANGERS)}
    assert host.value("score") == "1"
    while waiting:  # each is dropped, whether it sends garbage or nothing
        for event in strangers.poll(0.05):
            if isinstance(event, Opened) and event.peer % 4 == 0:
                strangers.send(event.peer, b"HITSTOP\x01" + chance.randbytes(48))
            elif isinstance(event, Closed):
                waiting.remove(event.peer)
    strangers.close()
    assert (host.go("next"), len(host.all("joined"))) == ("after_call", 1)
