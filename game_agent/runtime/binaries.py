"""What a native library takes from others, as its file says: ELF, PE or Mach-O."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile
from struct import error as StructError
from struct import unpack_from
from typing import NamedTuple

_ELF_DYNAMIC, _ELF_SYMBOLS, _ELF_NEEDED = 6, 11, 1
_MACH_SYMBOLS, _MACH_LIBRARIES = 2, (0xC, 0x20, 0x80000018, 0x8000001F, 0x80000023)
_MACH_UNDEFINED = 1  # and external


class Imports(NamedTuple):
    libraries: list[str]
    functions: list[str]


def imports_of(data: bytes) -> Imports | None:
    """None if it is damaged, or of another kind than a 64-bit little-endian one or a PE."""
    with suppress(StructError, ValueError, LookupError, OverflowError):
        if data.startswith(b"\x7fELF\2\1"):
            return _of_elf(data)
        if data.startswith(b"MZ"):
            return _of_pe(data)
        if data.startswith(b"\xca\xfe\xba\xbe"):  # one for each processor, all from the same source
            data = data[unpack_from(">I", data, 16)[0] :]
        if data.startswith(b"\xcf\xfa\xed\xfe"):
            return _of_mach(data)
    return None


def _text(data: bytes, start: int) -> str:
    return data[start : data.index(0, start)].decode("ascii", "replace")


def _of_elf(data: bytes) -> Imports:
    table, step, number = unpack_from("<Q10xHH", data, 40)
    sections = [unpack_from("<4xI16xQQI", data, table + step * each) for each in range(number)]
    by_kind = {kind: (start, start + size, link) for kind, start, size, link in sections}
    start, end, link = by_kind[_ELF_DYNAMIC]
    tags = (unpack_from("<QQ", data, at) for at in range(start, end, 16))
    libraries = [_text(data, sections[link][1] + name) for tag, name in tags if tag == _ELF_NEEDED]
    start, end, link = by_kind[_ELF_SYMBOLS]
    symbols = (unpack_from("<I2xH", data, at) for at in range(start, end, 24))
    functions = [_text(data, sections[link][1] + name) for name, section in symbols if name and not section]
    return Imports(libraries, functions)


def _of_pe(data: bytes) -> Imports:
    (header,) = unpack_from("<I", data, 60)
    number, size, magic = unpack_from("<6xH12xH2xH", data, header)
    word, width, directory = ("<Q", 8, 144) if magic == 0x20B else ("<I", 4, 128)
    sections = [unpack_from("<12xIII", data, header + 24 + size + 40 * each) for each in range(number)]

    def place(address: int) -> int:
        return int(max((base, start + address - base) for base, _, start in sections if base <= address)[1])

    def rows(layout: str, step: int, address: int) -> Iterator[tuple[int, ...]]:
        return takewhile(any, (unpack_from(layout, data, at) for at in count(place(address), step)))

    found = Imports([], [])
    for names, library, slots in rows("<I8xII", 20, unpack_from("<I", data, header + directory)[0]):
        found.libraries.append(_text(data, place(library)))
        for (name,) in rows(word, width, names or slots):
            if not name >> (8 * width - 1):  # or it goes by a number
                found.functions.append(_text(data, place(name) + 2))
    return found


def _of_mach(data: bytes) -> Imports:
    found, at = Imports([], []), 32
    for _ in range(unpack_from("<I", data, 16)[0]):
        kind, size = unpack_from("<II", data, at)
        if not size:
            raise ValueError
        if kind in _MACH_LIBRARIES:
            found.libraries.append(_text(data, at + unpack_from("<I", data, at + 8)[0]))
        elif kind == _MACH_SYMBOLS:
            start, number, names = unpack_from("<III", data, at + 8)
            for name, sort in (unpack_from("<IB", data, start + 16 * each) for each in range(number)):
                if sort == _MACH_UNDEFINED:
                    found.functions.append(_text(data, names + name).removeprefix("_").partition("$")[0])
        at += size
    return found
