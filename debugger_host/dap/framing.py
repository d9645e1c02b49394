"""DAP's framing, with no I/O: bytes in, messages out."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

MAX_BODY_BYTES = 4 * 1024 * 1024
MAX_HEADER_BYTES = 1024

Json = dict[str, Any]

_HEADER_END = b"\r\n\r\n"
# Not tied to a line's start, so that decoding recovers after bytes that are no message.
_LENGTH = re.compile(rb"Content-Length:[ \t]*([0-9]{1,18})[ \t]*\r\n", re.IGNORECASE)


@dataclass(frozen=True)
class Malformed:
    reason: str


def encode(message: Json) -> bytes:
    # A game's string may hold a lone surrogate, which several editors refuse even as an escape.
    body = json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode("utf-8", "replace")
    return b"Content-Length: %d%s%s" % (len(body), _HEADER_END, body)


class Decoder:
    """Whatever it is fed, it raises nothing, and between calls holds less than MAX_BODY_BYTES."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._length: int | None = None  # of the body that is on its way
        self._to_skip = 0  # of a body that is too large

    @property
    def held_bytes(self) -> int:
        return len(self._buffer)

    def feed(self, data: bytes) -> list[Json | Malformed]:
        self._buffer += data
        found: list[Json | Malformed] = []
        while True:
            skipped = min(self._to_skip, len(self._buffer))
            self._to_skip -= skipped
            del self._buffer[:skipped]
            if self._length is not None:
                if len(self._buffer) < self._length:
                    return found
                found.append(_parse(self._take(self._length)))
                self._length = None
            elif (end := self._buffer.find(_HEADER_END)) < 0:
                del self._buffer[:-MAX_HEADER_BYTES]
                return found
            elif problem := self._read_header(self._take(end + len(_HEADER_END))[-MAX_HEADER_BYTES:]):
                found.append(problem)

    def _take(self, count: int) -> bytearray:
        taken = self._buffer[:count]
        del self._buffer[:count]
        return taken

    def _read_header(self, header: bytearray) -> Malformed | None:
        if not (lengths := _LENGTH.findall(header)):
            return Malformed("a message has no Content-Length header with a whole number")
        if (length := int(lengths[-1])) > MAX_BODY_BYTES:
            self._to_skip = length
            return Malformed(f"a message of {length} bytes is over the limit of {MAX_BODY_BYTES >> 20} MiB")
        self._length = length
        return None


def _finite(text: str) -> float:
    """Refuses NaN and infinity: a response repeats parts of its request, and JSON has neither."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


def _parse(body: bytearray) -> Json | Malformed:
    try:
        message = json.loads(body.decode(), parse_float=_finite, parse_constant=_finite)
    except (ValueError, RecursionError) as error:
        return Malformed(f"a message is not JSON in UTF-8: {error}")
    return message if isinstance(message, dict) else Malformed("a message is not a JSON object")
