"""TLS is recorded as the game sees it, in the clear. A replay shakes no hands."""

from typing import Any

from ..gate import gate
from ..source import Call, Nature, Source
from .kinds import (
    about_data,
    after_library,
    all_of_it,
    declare_all,
    fill,
    filled,
    no_answer,
    nothing,
    pretend,
)
from .network import HOLDS, nothing_comes

_FACTS = (
    "pending getpeercert get_verified_chain get_unverified_chain cipher shared_ciphers compression version "
    "selected_alpn_protocol get_channel_binding"
)


def declare() -> None:
    after_library("ssl", _declare)


def _declare(ssl: Any) -> None:
    for kind, spare in ((ssl.SSLSocket, nothing_comes), (ssl.SSLObject, no_answer)):
        declare_all(
            kind, "ssl", "read", Nature.STREAM, save=_save_read, load=_load_read, spare=spare, holds=HOLDS
        )
        declare_all(kind, "ssl", "send write", Nature.EFFECT, about=about_data, spare=pretend(all_of_it))
        declare_all(kind, "ssl", "do_handshake verify_client_post_handshake", Nature.EFFECT)
        declare_all(kind, "ssl", _FACTS, holds=HOLDS)
    declare_all(ssl.SSLSocket, "ssl", "unwrap", Nature.EFFECT, save=nothing, load=_load_unwrapped)
    declare_all(ssl.SSLObject, "ssl", "unwrap", Nature.EFFECT, save=nothing)
    # They read files from C, which may be gone by the time of a replay. No private key is stored.
    loaders = "load_cert_chain load_verify_locations load_default_certs load_dh_params"
    declare_all(ssl.SSLContext, "ssl", loaders, spare=nothing)
    declare_all(ssl, "ssl", "RAND_bytes", Nature.STREAM)
    # asyncio carries the sealed bytes itself, and they are others in every run.
    buffer = ssl.MemoryBIO
    declare_all(buffer, "ssl.MemoryBIO", "read write", Nature.STREAM)
    for name in ("pending", "eof"):
        read = gate.through(Source(f"ssl.MemoryBIO.{name}", Nature.STREAM), vars(buffer)[name].__get__)
        gate.patcher.replace(buffer, name, property(read))


def _save_read(result: Any, sock: object, len: int = 0, buffer: object = None) -> Any:
    return result if buffer is None else filled([buffer], result)


def _load_read(data: bytes, call: Call, sock: object, len: int = 0, buffer: object = None) -> object:
    return data if buffer is None else fill([buffer], data)


def _load_unwrapped(data: None, call: Call, sock: Any) -> object:
    sock._sslobj = None
    return sock
