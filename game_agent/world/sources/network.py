"""Sockets and name look-ups. A replay's sockets are real, but never bound or connected."""

import _socket
import errno
import os
import socket
from typing import Any

from ..looks import real_call
from ..source import Call, Nature
from .channels import renumber, renumber_pair
from .clocks import spare_time
from .kinds import about_data, all_of_it, checksum, declare_all, fill, filled, no_answer, nothing, pretend
from .pipes import load_copy

HOLDS = "network data"
_bare: Any = _socket.socket
_make = _bare.__init__


def declare() -> None:
    kind = socket.socket
    declare_all(_bare, "socket", "__init__", Nature.STREAM, when=_is_new, save=_save_new, load=_load_new)
    declare_all(_socket, "socket", "socketpair", Nature.STREAM, save=_save_pair, load=_load_pair)
    declare_all(socket, "socket", "dup", Nature.STREAM, load=load_copy)
    declare_all(kind, "socket", "bind connect connect_ex", Nature.EFFECT, about=_about_address, holds=HOLDS)
    declare_all(kind, "socket", "listen shutdown sendmsg sendfile", Nature.EFFECT)
    declare_all(kind, "socket", "send", Nature.EFFECT, about=about_data, spare=pretend(all_of_it))
    declare_all(kind, "socket", "sendall", Nature.EFFECT, about=about_data, spare=pretend())
    declare_all(kind, "socket", "sendto", Nature.EFFECT, about=_about_datagram, spare=pretend(all_of_it))
    declare_all(kind, "socket", "setsockopt", spare=nothing)
    # The last answer may be another socket's.
    declare_all(kind, "socket", "getsockname getpeername getsockopt", spare=real_call)
    incoming: dict[str, Any] = {"nature": Nature.STREAM, "spare": nothing_comes, "holds": HOLDS}
    declare_all(kind, "socket", "_accept", load=_load_accepted, **incoming)
    declare_all(kind, "socket", "recv recvfrom", **incoming)
    declare_all(kind, "socket", "recvmsg", save=_save_message, **incoming)
    declare_all(kind, "socket", "recv_into recvfrom_into", save=_save_into, load=_load_into, **incoming)
    declare_all(kind, "socket", "recvmsg_into", save=_save_scattered, load=_load_scattered, **incoming)
    names = "getaddrinfo gethostbyname gethostbyname_ex gethostbyaddr getnameinfo"
    declare_all(_socket, "socket", names, Nature.STREAM, about=_about_name, spare=no_answer, holds=HOLDS)
    declare_all(_socket, "socket", "getservbyname getservbyport if_nameindex if_nametoindex if_indextoname")


def nothing_comes(last: object, call: Call, sock: socket.socket, /, *args: object, **kwargs: object) -> Any:
    if (seconds := sock.gettimeout()) is None:
        no_answer()
    if not seconds:
        raise BlockingIOError(errno.EAGAIN, os.strerror(errno.EAGAIN))
    spare_time.sleep(seconds)
    raise TimeoutError("timed out")


def _is_new(sock: object, family: int = -1, type: int = -1, proto: int = -1, fileno: object = None) -> bool:
    return fileno is None


def _save_new(result: None, sock: socket.socket, /, *args: object, **kwargs: object) -> int:
    return int(_bare.fileno(sock))


def _load_new(recorded: int, call: Call, sock: socket.socket, /, *args: object, **kwargs: object) -> None:
    call(sock, *args, **kwargs)
    traits = [vars(_bare)[name].__get__(sock) for name in ("family", "type", "proto")]
    timeout = _bare.gettimeout(sock)
    _make(sock, *traits, renumber(_bare.detach(sock), recorded))
    _bare.settimeout(sock, timeout)


def _save_pair(pair: Any, *args: object) -> object:
    return pair[0].fileno(), pair[1].fileno()


def _load_pair(recorded: tuple[int, int], call: Call, *args: object) -> object:
    one, other = call(*args)
    numbers = renumber_pair((one.detach(), other.detach()), recorded)
    return tuple(_bare(one.family, one.type, one.proto, each) for each in numbers)


def _load_accepted(data: Any, call: Call, server: socket.socket) -> object:
    return renumber(_bare(server.family, server.type).detach(), data[0]), data[1]


def _about_address(sock: object, address: object = None, *args: object, **kwargs: object) -> str:
    """A path may lie elsewhere in a replay."""
    return _text_of(address[:2]) if isinstance(address, tuple) else ""


def _about_datagram(sock: object, data: object = None, *rest: object, **kwargs: object) -> str:
    return f"{checksum(data)}, to {_about_address(sock, *rest[-1:])}"


def _about_name(*args: object, **kwargs: object) -> str:
    return _text_of(args[:2])


def _text_of(parts: tuple[object, ...]) -> str:
    return ":".join(str(each) for each in parts if isinstance(each, str | int))


def _save_into(result: Any, sock: object, buffer: object, *args: object, **kwargs: object) -> object:
    return [result, filled([buffer], result if type(result) is int else result[0])]


def _load_into(data: Any, call: Call, sock: object, buffer: object, *args: object, **kwargs: object) -> Any:
    fill([buffer], data[1])
    return data[0]


def _save_message(result: Any, *args: object) -> object:
    rights = socket.SOL_SOCKET, getattr(socket, "SCM_RIGHTS", None)
    if any(each[:2] == rights for each in result[1]):
        raise ValueError("another program has passed it an open file")
    return result


def _save_scattered(result: Any, sock: object, buffers: Any, *args: object) -> object:
    if iter(buffers) is buffers:
        raise ValueError("its buffers came from an iterator")
    return [_save_message(result), filled(buffers, result[0])]


def _load_scattered(data: Any, call: Call, sock: object, buffers: object, *args: object) -> Any:
    fill(buffers, data[1])
    return data[0]
