"""Plain data as MessagePack, with tuples and large whole numbers kept as they are."""

from collections.abc import Callable
from typing import Any

import msgpack

MOST_VALUE_BYTES = 64 << 20
UNREADABLE = (ValueError, TypeError, msgpack.UnpackException)

# An array that starts with one of these stands for that type.
_TUPLE, _WHOLE = msgpack.ExtType(1, b""), msgpack.ExtType(2, b"")
_TEXT_ERRORS = "surrogatepass"  # a file name need not be valid Unicode


def new_packer() -> Callable[[object], bytes]:
    """For one thread. It raises TypeError for what is not plain data, a subclass too."""
    packer = msgpack.Packer(default=_as_array, strict_types=True, unicode_errors=_TEXT_ERRORS)
    pack: Callable[[object], bytes] = packer.pack
    return pack


def new_unpacker() -> Any:
    return msgpack.Unpacker(
        list_hook=_from_array,
        strict_map_key=False,
        unicode_errors=_TEXT_ERRORS,
        max_buffer_size=2 * MOST_VALUE_BYTES,
        max_array_len=1 << 20,  # a few bytes must not be able to ask for gigabytes
        max_map_len=1 << 20,
    )


def pack(value: object) -> bytes:
    return new_packer()(value)


def unpack(data: bytes) -> Any:
    """Raises one of `UNREADABLE`."""
    unpacker = new_unpacker()
    unpacker.feed(data)
    return unpacker.unpack()


def _as_array(value: object) -> list[object]:
    if type(value) is tuple:
        return [_TUPLE, *value]
    if type(value) is int:
        return [_WHOLE, value.to_bytes(value.bit_length() // 8 + 1, signed=True)]
    raise TypeError(f"a {type(value).__qualname__} is not plain data")


def _from_array(items: list[Any]) -> object:
    if not items or type(items[0]) is not msgpack.ExtType:
        return items
    if items[0] == _TUPLE:
        return tuple(items[1:])
    marker, data = items
    if marker != _WHOLE or type(data) is not bytes:
        raise ValueError("an unknown kind of value")
    return int.from_bytes(data, signed=True)
