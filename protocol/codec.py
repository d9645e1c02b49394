"""A message as bytes: a little-endian int32 id, then its body."""

import struct
from typing import Any

import msgpack

from ..breakpoints.model import Breakpoint
from .errors import LocalError, PeerError
from .messages.base import MESSAGE_TYPES, Message
from .messages.breakpoints import Edit, EditBreakpoints
from .records import from_plain, to_plain

MAX_MESSAGE_BYTES = 16 * 1024 * 1024
MAX_NESTING = 32
MAX_ITEMS = 500_000  # in all the lists and maps of one message; each costs far more memory than bytes
MAX_EDITS = 150_000  # more than it takes to swap one full breakpoints file for another
INT32 = struct.Struct("<i")

_TOO_DEEP = f"a message is nested more than {MAX_NESTING} deep"
_SET = 1
_OPTIONS = ("condition", "hits", "log", "hit_rule")
_ANY_STRING = "surrogatepass"  # file names and game strings need not be valid Unicode


def encode(message: Message) -> bytes:
    body = _encode_edits(message.edits) if isinstance(message, EditBreakpoints) else _pack(message)
    if len(body) + INT32.size > MAX_MESSAGE_BYTES:
        raise LocalError(f"the message is larger than the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
    return INT32.pack(message.ID) + body


def decode(data: bytes | bytearray) -> Message:
    identifier, position = read_int32(data, 0)
    kind = MESSAGE_TYPES.get(identifier)
    if kind is None:
        raise PeerError(f"unknown message id {identifier}")
    if kind is EditBreakpoints:
        return EditBreakpoints(_decode_edits(bytes(data), position))
    message: Message = from_plain(kind, _unpack(memoryview(data)[position:]))
    return message


def read_int32(data: bytes | bytearray, position: int) -> tuple[int, int]:
    if position + INT32.size > len(data):
        raise PeerError("a message is cut short")
    return INT32.unpack_from(data, position)[0], position + INT32.size


def _pack(value: object) -> bytes:
    return bytes(msgpack.packb(value, default=to_plain, unicode_errors=_ANY_STRING))


def _unpack(body: bytes | memoryview) -> Any:
    containers = items = 0

    def counted(container: Any) -> Any:
        nonlocal containers, items
        containers += 1
        items += len(container)
        if items > MAX_ITEMS:
            raise PeerError(f"a message holds more than the limit of {MAX_ITEMS} items")
        return container

    try:
        # msgpack makes room for all that a list claims to hold, so first see that it is all there.
        _skip_through(body)
        limits = {"max_array_len": MAX_ITEMS, "max_map_len": MAX_ITEMS, "max_ext_len": 0}
        value = msgpack.unpackb(
            body, unicode_errors=_ANY_STRING, list_hook=counted, object_hook=counted, **limits
        )
    except msgpack.StackError as error:
        raise PeerError(_TOO_DEEP) from error
    except (ValueError, TypeError, OverflowError, msgpack.UnpackException) as error:
        raise PeerError(
            f"a message body is not msgpack within the limits: {type(error).__name__} {error}"
        ) from error
    if containers > MAX_NESTING:
        _check_nesting(value)
    return value


def _skip_through(body: bytes | memoryview) -> None:
    dry_run = msgpack.Unpacker(read_size=len(body) + 1, max_buffer_size=len(body) + 1)
    dry_run.feed(body)
    dry_run.skip()


def _check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING):
        inside = (each.values() if type(each) is dict else each for each in level)
        level = [item for items in inside for item in items if type(item) in (list, dict)]
        if not level:
            return
    raise PeerError(_TOO_DEEP)


def _encode_edits(edits: list[Edit]) -> bytes:
    body = [INT32.pack(len(edits))]
    options = []
    for edit in edits:
        point = edit.breakpoint
        source = point.source.encode("utf-8", _ANY_STRING)
        body += [INT32.pack(_SET if edit.sets else 0), source, b"\0", INT32.pack(point.line)]
        options.append({name: getattr(point, name) for name in _OPTIONS if getattr(point, name)})
    return b"".join(body) + (_pack(options) if any(options) else b"")


def _decode_edits(data: bytes, position: int) -> list[Edit]:
    count, position = read_int32(data, position)
    if not 0 <= count <= MAX_EDITS:
        raise PeerError(f"EDITBREAKPOINTS has a count of {count}")
    places = []
    for _ in range(count):
        mode, position = read_int32(data, position)
        try:
            end = data.index(b"\0", position)
            source = data[position:end].decode("utf-8", _ANY_STRING)
        except ValueError as error:
            raise PeerError("a breakpoint's source is not NUL-ended UTF-8") from error
        line, position = read_int32(data, end + 1)
        places.append((mode == _SET, {"source": source, "line": line}))
    options = _unpack(data[position:]) if position < len(data) else [{}] * count
    if type(options) is not list or len(options) != count or any(type(each) is not dict for each in options):
        raise PeerError("EDITBREAKPOINTS needs one map of options for each breakpoint")
    pairs = zip(places, options, strict=True)
    return [Edit(sets, from_plain(Breakpoint, extra | place)) for (sets, place), extra in pairs]
