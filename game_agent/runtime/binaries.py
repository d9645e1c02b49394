"""What a native library takes from others, as its file says: ELF, PE or Mach-O."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, takewhile
from struct import error as StructError
from struct import unpack_from
from typing import NamedTuple

_ELF_DYNAMIC, _ELF_SYMBOLS, _ELF_NEEDED = 6, 11, 1
_MACH_SYMBOLS, _MACH_LIBRARIES = 2, (0xC, 0x20, 0x80000018, 0x8000001F, 0x80000023)
_MACH_UNDEFINED = 1  # and external
_ELF_CODE, _PE_CODE, _MACH_CODE, _MACH_SEGMENT = 4, 0x20000000, 0x80000400, 0x19
_ARM64 = 183, 0xAA64, 0x0100000C  # as each of the three names it
_X86 = 62, 0x8664, 0x14C, 0x01000007
# By chance these two bytes are also part of a distance, whose high bytes then follow.
_X86_CALL = re.compile(rb"\x0f\x05(?!\x00|[\x01-\x0f]\x00|[\xf0-\xff]\xff)")
_ARM64_CALL = re.compile(rb"\x01[\x00\x10]\x00\xd4")


class Imports(NamedTuple):
    libraries: list[str]
    functions: list[str]
    calls_system: bool  # it may, by an instruction of its own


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


def _calls_system(data: bytes, processor: int, code: list[tuple[int, int]]) -> bool:
    """`code` has the start and the size of each section."""
    if processor in _ARM64:
        calls = (it.start() - at for at, size in code for it in _ARM64_CALL.finditer(data, at, at + size))
        return any(place % 4 == 0 for place in calls)
    return processor not in _X86 or any(_X86_CALL.search(data, at, at + size) for at, size in code)


def _of_elf(data: bytes) -> Imports:
    table, step, number = unpack_from("<Q10xHH", data, 40)
    sections = [unpack_from("<4xIQ8xQQI", data, table + step * each) for each in range(number)]
    by_kind = {kind: (start, start + size, link) for kind, _, start, size, link in sections}
    code = [(start, size) for _, flags, start, size, _ in sections if flags & _ELF_CODE]
    start, end, link = by_kind[_ELF_DYNAMIC]
    tags = (unpack_from("<QQ", data, at) for at in range(start, end, 16))
    libraries = [_text(data, sections[link][2] + name) for tag, name in tags if tag == _ELF_NEEDED]
    start, end, link = by_kind[_ELF_SYMBOLS]
    symbols = (unpack_from("<I2xH", data, at) for at in range(start, end, 24))
    functions = [_text(data, sections[link][2] + name) for name, section in symbols if name and not section]
    return Imports(libraries, functions, _calls_system(data, unpack_from("<H", data, 18)[0], code))


def _of_pe(data: bytes) -> Imports:
    (header,) = unpack_from("<I", data, 60)
    processor, number, size, magic = unpack_from("<4xHH12xH2xH", data, header)
    word, width, directory = ("<Q", 8, 144) if magic == 0x20B else ("<I", 4, 128)
    sections = [unpack_from("<12xIII12xI", data, header + 24 + size + 40 * each) for each in range(number)]
    code = [(start, length) for _, length, start, flags in sections if flags & _PE_CODE]

    def place(address: int) -> int:
        return int(
            max((base, start + address - base) for base, _, start, _ in sections if base <= address)[1]
        )

    def rows(layout: str, step: int, address: int) -> Iterator[tuple[int, ...]]:
        return takewhile(any, (unpack_from(layout, data, at) for at in count(place(address), step)))

    found = Imports([], [], _calls_system(data, processor, code))
    for names, library, slots in rows("<I8xII", 20, unpack_from("<I", data, header + directory)[0]):
        found.libraries.append(_text(data, place(library)))
        for (name,) in rows(word, width, names or slots):
            is_numbered = name >> (8 * width - 1)
            found.functions.append(f"#{name & 0xFFFF}" if is_numbered else _text(data, place(name) + 2))
    return found


def _of_mach(data: bytes) -> Imports:
    found, at = Imports([], [], False), 32
    code: list[tuple[int, int]] = []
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
        elif kind == _MACH_SEGMENT:
            sections = (unpack_from("<40xQI12xI", data, each) for each in range(at + 72, at + size, 80))
            code += [(start, length) for length, start, flags in sections if flags & _MACH_CODE]
        at += size
    return found._replace(calls_system=_calls_system(data, unpack_from("<I", data, 4)[0], code))
