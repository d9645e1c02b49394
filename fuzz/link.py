"""Pieces from a peer that has the key."""

import sys

import atheris

with atheris.instrument_imports(include=["hitstop"]):
    from hitstop.protocol.codec import decode, encode
    from hitstop.protocol.errors import PeerError
    from hitstop.protocol.link import Link
    from hitstop.protocol.messages.session import Notice


def check(data: bytes) -> None:
    link = Link()
    link.send(Notice("something to acknowledge"))
    for piece in data.split(b"||"):
        link.outgoing()
        try:
            message = link.receive(piece)
        except PeerError:
            link.resume(link._confirmed)
        else:
            if message:
                again = encode(message)
                assert encode(decode(again)) == again


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
