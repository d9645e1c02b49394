"""The handshake and the seal of one connection. Bytes in, bytes out; no I/O.

This is the NNpsk0 pattern of the Noise Protocol Framework, revision 34, with no payloads:

    -> psk, e
    <- e, ee
"""

# Everything comes from `cryptography`, since `hashlib` and `hmac` would load a second OpenSSL into the game.
import cryptography.hazmat.backends.openssl  # noqa: F401  (X25519 would import it later, on the link's thread)
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.ciphers.aead import ChaCha20Poly1305
from cryptography.hazmat.primitives.hashes import SHA256, Hash
from cryptography.hazmat.primitives.hmac import HMAC

from .errors import PeerError, Refusal, Refused

VERSION = 1
_MAGIC = b"HITSTOP"
_PROTOCOL_NAME = b"Noise_NNpsk0_25519_ChaChaPoly_SHA256"
_KEY_BYTES = 32
_TAG_BYTES = 16
_MAX_PACKET_BYTES = 65535  # Noise's limit


class Connection:
    """The initiator writes its handshake and then reads the other's. The responder reads first."""

    def __init__(self, key: str, *, initiator: bool, version: int = VERSION) -> None:
        self._header = _MAGIC + bytes([version])
        self._is_initiator = initiator
        self._ephemeral: X25519PrivateKey | None = X25519PrivateKey.generate()
        self._public_key = self._ephemeral.public_key().public_bytes_raw()
        self._shared_secret = b""
        self._handshake = _SymmetricState(
            self._header, _sha256(b"hitstop key\0" + key.encode("utf-8", "surrogateescape"))
        )
        self._sending: _CipherState | None = None
        self._receiving: _CipherState | None = None

    @property
    def is_sealed(self) -> bool:
        return self._sending is not None

    def write_handshake(self) -> bytes:
        self._handshake.mix_ephemeral(self._public_key)
        if not self._is_initiator:
            self._handshake.mix_key(self._shared_secret)
        tag = self._handshake.write_tag()
        if not self._is_initiator:
            self._receiving, self._sending = self._split()
        return self._header + self._public_key + tag

    def read_handshake(self, packet: bytes) -> None:
        header, body = packet[: len(self._header)], packet[len(self._header) :]
        if header[:-1] != _MAGIC:
            raise Refused(Refusal.NONE, "it does not speak Hitstop's protocol")
        if header != self._header:
            versions = f"it speaks protocol version {header[-1]} and this side {self._header[-1]}"
            raise Refused(Refusal.VERSION, f"{versions}; install the same Hitstop on both")
        try:
            self._read_noise_message(body)
        except (InvalidTag, ValueError) as error:
            advice = "set HITSTOP_KEY for the game to what `hitstop key` prints"
            raise Refused(Refusal.KEY, f"its key is wrong; {advice}") from error

    def _read_noise_message(self, body: bytes) -> None:
        if len(body) != _KEY_BYTES + _TAG_BYTES or not self._ephemeral:
            raise ValueError("not the handshake that is due")
        public_key, tag = body[:_KEY_BYTES], body[_KEY_BYTES:]
        self._handshake.mix_ephemeral(public_key)
        if not self._is_initiator:  # before the exchange, so that a stranger costs the host less
            self._handshake.read_tag(tag)
        # Raises ValueError for a point of small order.
        self._shared_secret = self._ephemeral.exchange(X25519PublicKey.from_public_bytes(public_key))
        self._ephemeral = None
        if self._is_initiator:
            self._handshake.mix_key(self._shared_secret)
            self._handshake.read_tag(tag)
            self._sending, self._receiving = self._split()

    def _split(self) -> "tuple[_CipherState, _CipherState]":
        """The initiator's cipher and the responder's. The secrets that gave them are dropped."""
        first, second = _hkdf(self._handshake.chaining_key, b"", 2)
        del self._handshake, self._shared_secret
        return _CipherState(first), _CipherState(second)

    def seal(self, plain: bytes) -> bytes:
        assert self._sending, "the handshake comes first"
        return self._sending.encrypt(plain)

    def open(self, packet: bytes) -> bytes:
        assert self._receiving, "the handshake comes first"
        if len(packet) > _MAX_PACKET_BYTES:
            raise PeerError(f"a packet is larger than the limit of {_MAX_PACKET_BYTES} bytes")
        try:
            return self._receiving.decrypt(packet)
        except InvalidTag as error:
            raise PeerError("a packet was altered or replayed") from error


class _CipherState:
    """Section 5.1 of the specification. The nonce counts the messages, so each opens only in its place."""

    def __init__(self, key: bytes) -> None:
        self._cipher = ChaCha20Poly1305(key)
        self._count = 0

    def encrypt(self, plain: bytes, associated: bytes = b"") -> bytes:
        sealed = self._cipher.encrypt(self._nonce(), plain, associated)
        self._count += 1
        return sealed

    def decrypt(self, sealed: bytes, associated: bytes = b"") -> bytes:
        plain = self._cipher.decrypt(self._nonce(), sealed, associated)
        self._count += 1
        return plain

    def _nonce(self) -> bytes:
        return bytes(4) + self._count.to_bytes(8, "little")


class _SymmetricState:
    """Section 5.2, from just after the `psk` token."""

    def __init__(self, prologue: bytes, preshared_key: bytes) -> None:
        self.chaining_key = self._hash = _sha256(_PROTOCOL_NAME)  # hashed, as it is over 32 bytes long
        self._mix_hash(prologue)
        self.chaining_key, hashed, key = _hkdf(self.chaining_key, preshared_key, 3)
        self._mix_hash(hashed)
        self._cipher = _CipherState(key)

    def mix_ephemeral(self, public_key: bytes) -> None:
        self._mix_hash(public_key)
        self.mix_key(public_key)  # section 9.2: only in a pattern with a pre-shared key

    def mix_key(self, material: bytes) -> None:
        self.chaining_key, key = _hkdf(self.chaining_key, material, 2)
        self._cipher = _CipherState(key)

    def write_tag(self) -> bytes:
        """An empty payload, encrypted."""
        tag = self._cipher.encrypt(b"", self._hash)
        self._mix_hash(tag)
        return tag

    def read_tag(self, tag: bytes) -> None:
        self._cipher.decrypt(tag, self._hash)
        self._mix_hash(tag)

    def _mix_hash(self, data: bytes) -> None:
        self._hash = _sha256(self._hash + data)


def _hkdf(chaining_key: bytes, material: bytes, count: int) -> list[bytes]:
    """Section 4.3. The HKDF of `cryptography` would do, but older releases of it import `hmac`."""
    key, outputs = _hmac(chaining_key, material), [b""]
    for number in range(1, count + 1):
        outputs.append(_hmac(key, outputs[-1] + bytes([number])))
    return outputs[1:]


def _hmac(key: bytes, data: bytes) -> bytes:
    code = HMAC(key, SHA256())
    code.update(data)
    return code.finalize()


def _sha256(data: bytes) -> bytes:
    digest = Hash(SHA256())
    digest.update(data)
    return digest.finalize()
