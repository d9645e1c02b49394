"""The handshake and the seal of one connection. Bytes in, bytes out; no I/O."""

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.hashes import SHA256, Hash
from noise.connection import NoiseConnection
from noise.exceptions import NoiseInvalidMessage, NoiseValueError

from .errors import PeerError, Refusal, Refused

VERSION = 1
_MAGIC = b"HITSTOP"
_PATTERN = b"Noise_NNpsk0_25519_ChaChaPoly_SHA256"
_HANDSHAKE_BYTES = 32 + 16  # an ephemeral key and a tag
_NOT_AUTHENTIC = (InvalidTag, NoiseInvalidMessage, NoiseValueError, ValueError)


class Connection:
    def __init__(self, key: str, *, initiator: bool, version: int = VERSION) -> None:
        self._header = _MAGIC + bytes([version])
        self._noise = NoiseConnection.from_name(_PATTERN)
        if initiator:
            self._noise.set_as_initiator()
        else:
            self._noise.set_as_responder()
        self._noise.set_psks(_preshared_key(key))
        self._noise.set_prologue(self._header)
        self._noise.start_handshake()

    @property
    def is_sealed(self) -> bool:
        return bool(self._noise.handshake_finished)

    def write_handshake(self) -> bytes:
        return self._header + bytes(self._noise.write_message())

    def read_handshake(self, packet: bytes) -> None:
        header, body = packet[: len(self._header)], packet[len(self._header) :]
        if header[:-1] != _MAGIC:
            raise Refused(Refusal.NONE, "it does not speak Hitstop's protocol")
        if header != self._header:
            versions = f"it speaks protocol version {header[-1]} and this side {self._header[-1]}"
            raise Refused(Refusal.VERSION, f"{versions}; install the same Hitstop on both")
        try:
            if len(body) != _HANDSHAKE_BYTES:  # the library would take a payload of any size
                raise ValueError(f"a handshake of {len(body)} bytes")
            self._noise.read_message(body)
        except _NOT_AUTHENTIC as error:
            advice = "set HITSTOP_KEY for the game to what `hitstop key` prints"
            raise Refused(Refusal.KEY, f"its key is wrong; {advice}") from error

    def seal(self, plain: bytes) -> bytes:
        return bytes(self._noise.encrypt(plain))

    def open(self, packet: bytes) -> bytes:
        try:
            return bytes(self._noise.decrypt(packet))
        except _NOT_AUTHENTIC as error:
            raise PeerError("a packet was altered or replayed") from error


def _preshared_key(key: str) -> bytes:
    digest = Hash(SHA256())  # `hashlib` would load a second OpenSSL into the game
    digest.update(b"hitstop key\0" + key.encode("utf-8", "surrogateescape"))
    return digest.finalize()
