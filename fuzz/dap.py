"""A stream from an editor. The first byte says where it is cut."""

import json
import sys

import atheris

with atheris.instrument_imports(include=["hitstop.debugger_host.dap.framing"]):
    from hitstop.debugger_host.dap.framing import Decoder, encode


def not_json(constant: str) -> None:
    raise AssertionError(f"{constant} is not JSON")


def check(data: bytes) -> None:
    size, body = sum(data[:1]) + 1, data[1:]
    for stream in (body, b"Content-Length: %d\r\n\r\n%s" % (len(body), body)):
        whole, decoder = Decoder().feed(stream), Decoder()
        cuts = range(0, len(stream), size)
        assert repr([each for cut in cuts for each in decoder.feed(stream[cut : cut + size])]) == repr(whole)
        for message in whole:
            if isinstance(message, dict):  # a response repeats parts of its request
                json.loads(encode(message).partition(b"\r\n\r\n")[2], parse_constant=not_json)


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
