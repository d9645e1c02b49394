"""Our Noise, by itself and against `noiseprotocol`, which version 0.1.0 speaks."""

import hashlib
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st
from noise.connection import NoiseConnection

from hitstop.protocol.connection import Connection
from hitstop.protocol.errors import PeerError, Refusal, Refused

KEY = "k" * 32
HEADER = b"HITSTOP\1"


def sealed_pair():
    game, host = Connection(KEY, initiator=True), Connection(KEY, initiator=False)
    host.read_handshake(game.write_handshake())
    game.read_handshake(host.write_handshake())
    return game, host


def test_the_seal_hides_a_message_and_refuses_a_replay():
    game, host = sealed_pair()
    packet = game.seal(b"print(secret)")
    assert (b"secret" in packet, host.open(packet)) == (False, b"print(secret)")
    with pytest.raises(PeerError, match="altered or replayed"):
        host.open(packet)


def test_a_replayed_handshake_proves_nothing():
    game, host, second = (Connection(KEY, initiator=first) for first in (True, False, False))
    hello = game.write_handshake()
    host.read_handshake(hello)
    game.read_handshake(host.write_handshake())
    second.read_handshake(hello)
    second.write_handshake()
    with pytest.raises(PeerError):
        second.open(game.seal(b"connect"))


@given(st.binary(max_size=80))
def test_a_handshake_without_the_key_is_refused(body):
    with pytest.raises(Refused) as refused:
        Connection(KEY, initiator=False).read_handshake(b"HITSTOP\1" + body)
    assert refused.value.refusal is Refusal.KEY


@pytest.mark.parametrize("is_reply", [False, True])
def test_every_byte_of_a_handshake_counts(is_reply):
    for place in range(len(HEADER) + 48):
        game, host = Connection(KEY, initiator=True), Connection(KEY, initiator=False)
        reader, packet = host, game.write_handshake()
        if is_reply:
            host.read_handshake(packet)
            reader, packet = game, host.write_handshake()
        with pytest.raises(Refused):
            reader.read_handshake(packet[:place] + bytes([packet[place] ^ 0x80]) + packet[place + 1 :])
        assert not reader.is_sealed


def test_a_point_of_small_order_is_refused_even_with_the_key():
    game = Connection(KEY, initiator=True)
    game._public_key = bytes(32)
    with pytest.raises(Refused):
        Connection(KEY, initiator=False).read_handshake(game.write_handshake())


def test_a_packet_opens_only_in_its_place_and_direction():
    game, host = sealed_pair()
    first, second = game.seal(b"first"), game.seal(b"second")
    for reader, packet in [(host, second), (game, first), (host, first[:-1]), (host, b"")]:
        with pytest.raises(PeerError, match="altered or replayed"):
            reader.open(packet)
    assert (host.open(first), host.open(second)) == (b"first", b"second")


def test_a_packet_past_noises_limit_is_refused():
    game, host = sealed_pair()
    assert host.open(game.seal(bytes(65535 - 16))) == bytes(65535 - 16)
    with pytest.raises(PeerError, match="limit of 65535 bytes"):
        host.open(game.seal(bytes(65535 - 15)))


@pytest.mark.parametrize("initiator", [True, False])
@given(key=st.text(), messages=st.lists(st.binary(), max_size=4))
def test_each_role_speaks_with_noiseprotocol(initiator, key, messages):
    ours = Connection(key, initiator=initiator)
    theirs = NoiseConnection.from_name(b"Noise_NNpsk0_25519_ChaChaPoly_SHA256")
    theirs.set_psks(hashlib.sha256(b"hitstop key\0" + key.encode()).digest())
    theirs.set_prologue(HEADER)
    if initiator:
        theirs.set_as_responder()
        theirs.start_handshake()
        theirs.read_message(ours.write_handshake().removeprefix(HEADER))
        ours.read_handshake(HEADER + theirs.write_message())
    else:
        theirs.set_as_initiator()
        theirs.start_handshake()
        ours.read_handshake(HEADER + theirs.write_message())
        theirs.read_message(ours.write_handshake().removeprefix(HEADER))
    assert ours.is_sealed and theirs.handshake_finished
    for message in messages:
        assert (theirs.decrypt(ours.seal(message)), ours.open(theirs.encrypt(message))) == (message, message)


def test_the_wire_byte_for_byte(monkeypatch):
    """noiseprotocol 0.3.1 gave these bytes for the same keys."""
    ephemerals = (X25519PrivateKey.from_private_bytes(bytes(range(start, start + 32))) for start in (0, 32))
    monkeypatch.setattr(X25519PrivateKey, "generate", ephemerals.__next__)
    game, host = Connection(KEY, initiator=True), Connection(KEY, initiator=False)
    host.read_handshake(hello := game.write_handshake())
    game.read_handshake(reply := host.write_handshake())
    assert hello == HEADER + bytes.fromhex(
        "8f40c5adb68f25624ae5b214ea767a6ec94d829d3d7b5e1ad1ba6f3e2138285fa3b338966ac2e360bde85604f7ab1ed7"
    )
    assert reply == HEADER + bytes.fromhex(
        "358072d6365880d1aeea329adf9121383851ed21a28e3b75e965d0d2cd1662547c6f6753a0dede966418cdee9b5ef31f"
    )
    assert game.seal(b"first").hex() == "971fa1fc258c9f36604e7137b314859bab2068eb69"
    assert game.seal(b"second").hex() == "079a1cd806c099620e2c661984d78f9abf4b3ae19f72"
    assert host.seal(b"answer").hex() == "b5bb357a7d9bedc6d074712882ee6317ca2a3b697181"


def test_it_loads_no_second_openssl_and_imports_nothing_late():
    program = """
import sys
before = set(sys.modules)
from hitstop.protocol.connection import Connection
imported = set(sys.modules)
game, host = Connection("", initiator=True), Connection("", initiator=False)
host.read_handshake(game.write_handshake())
game.read_handshake(host.write_handshake())
host.open(game.seal(b""))
print(sorted((imported - before) & {"_hashlib", "_ssl", "noise"}), sorted(set(sys.modules) - imported))
"""
    assert subprocess.check_output([sys.executable, "-P", "-c", program], text=True) == "[] []\n"
