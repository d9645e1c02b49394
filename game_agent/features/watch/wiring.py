"""Copies of a library's code, with a tripwire where it is entered and after each instruction that can write.

A library is far larger than a game and may have no source, so this works on the bytecode. The instructions of
`~tripwire` and `-tripwire` are the same in every Python, and add no name, no line and no jump.
All positions count code units, of two bytes each.
"""

import dis
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from types import CodeType
from typing import Any, NamedTuple

from ...breakpoints.triggers import Check

CAN_WIRE = sys.version_info < (3, 15)  # a later one may have other rules for its bytecode
ITEM_WRITES = ("STORE_SUBSCR", "STORE_SLICE", "DELETE_SUBSCR")
NAMED_WRITES = ("STORE_ATTR", "DELETE_ATTR", "STORE_GLOBAL", "DELETE_GLOBAL")
IN_PLACE_OPERATORS = range(13, 26)  # as the argument of BINARY_OP
_OPERATORS = ("UNARY_NEGATIVE", "UNARY_INVERT")  # after a write, and at an entry
_MOST_GROWTH = 6  # of one unit, with what is put in beside it


def _one_of(*names: str) -> bytes:
    return b"[%s]" % re.escape(bytes(dis.opmap[name] for name in names if dis.opmap.get(name, 256) < 256))


# These match among the opcodes, where an inline cache shows as a zero.
_WRITE = re.compile(
    _one_of("CALL", "CALL_KW", "CALL_FUNCTION_EX", *ITEM_WRITES, *NAMED_WRITES)
    # Unless its store follows at once, `text += more` copies the whole text.
    + rb"\0*|(%s)\0*%s?" % (_one_of("BINARY_OP"), _one_of("STORE_FAST", "STORE_FAST_LOAD_FAST"))
)
_JUMP = re.compile(
    rb"(%s*%s)\0*" % (_one_of("EXTENDED_ARG"), _one_of(*(dis.opname[it] for it in dis.hasjrel)))
)
_RESUME = re.compile(_one_of("RESUME"))
_LOCATION = re.compile(rb"[\x80-\xff][\0-\x7f]*")
_LINE_DELTA = re.compile(rb"[\x40-\x7f]*[\0-\x3f]")


class Tripwire(Check):
    """The last constant of a copy."""

    __slots__ = ("original",)
    __invert__: Any = staticmethod(int)
    __neg__: Any = staticmethod(int)

    def __init__(self, original: CodeType) -> None:
        self.original = original

    @classmethod
    def connect(cls, at_entry: Callable[[], object] = int, after_write: Callable[[], object] = int) -> None:
        cls.__invert__, cls.__neg__ = staticmethod(at_entry), staticmethod(after_write)

    def __reduce__(self) -> tuple[object, ...]:
        """A frame's code can be copied with its constants."""
        return int, ()


def original_of(code: CodeType) -> CodeType | None:
    """Of a copy with tripwires."""
    return last.original if code.co_consts and type(last := code.co_consts[-1]) is Tripwire else None


class _Edit(NamedTuple):
    end: int
    start: int
    size: int  # of what takes the place of that span
    jump: tuple[int, int] | None = None  # the unit from which it counts, and its target
    is_entry: bool = False


def wired(code: CodeType, constants: list[object]) -> CodeType:
    """`constants` are those of the code, where the functions within it may be copies."""
    old, index = code.co_code, len(constants)
    load = _instruction(dis.opmap["LOAD_CONST"], index, _units_for(index))
    wires = [load + bytes((dis.opmap[it], 0, dis.opmap["POP_TOP"], 0)) for it in _OPERATORS]
    units = len(wires[0]) // 2
    edits = [_Edit(end, end, units) for end in _ends_of_writes(old)]
    edits = sorted([*edits, *(_Edit(end, end, units, is_entry=True) for end in _entries(old)), *_jumps(old)])
    ends = [edit.end for edit in edits]
    shifts = [0, *accumulate(size - (end - start) for end, start, size, *_ in edits)]

    def moved(unit: int) -> int:
        return unit + shifts[bisect_right(ends, unit)]

    parts, done = list[bytes](), 0
    for end, start, size, jump, is_entry in edits:
        if jump:
            new = _instruction(old[2 * end - 2], abs(moved(jump[1]) - moved(jump[0])), size)
        else:
            new = wires[is_entry]
        parts += old[2 * done : 2 * start], new
        done = end
    return code.replace(
        co_code=b"".join([*parts, old[2 * done :]]),
        co_consts=(*constants, Tripwire(code)),
        co_stacksize=code.co_stacksize + 1,
        co_linetable=_locations(code.co_linetable, edits),
        co_exceptiontable=_handlers(code.co_exceptiontable, moved),
    )


def _ends_of_writes(code: bytes) -> Iterator[int]:
    for found in _WRITE.finditer(code[::2]):
        if not found[1] or code[2 * found.start() + 1] in IN_PLACE_OPERATORS:
            yield found.end()


def _entries(code: bytes) -> Iterator[int]:
    """At its start and after a `yield`. An `await` or a `yield from` passes straight on."""
    return (found.end() for found in _RESUME.finditer(code[::2]) if not code[2 * found.start() + 1] & 2)


def _jumps(code: bytes) -> Iterator[_Edit]:
    """Each gets room for the farthest that it may have to go, so that one pass will do."""
    for found in _JUMP.finditer(code[::2]):
        (start, end), base = found.span(1), found.end()
        distance, name = int.from_bytes(code[2 * start + 1 : 2 * end : 2]), dis.opname[code[2 * end - 2]]
        target = base - distance if "BACKWARD" in name or name == "END_ASYNC_FOR" else base + distance
        yield _Edit(end, start, max(_units_for(distance * _MOST_GROWTH), end - start), (base, target))


def _units_for(argument: int) -> int:
    return (argument.bit_length() + 7) // 8 or 1


def _instruction(opcode: int, argument: int, size: int) -> bytes:
    units = bytearray((dis.EXTENDED_ARG, 0) * size)
    units[-2], units[1::2] = opcode, argument.to_bytes(size)
    return bytes(units)


def _locations(table: bytes, edits: list[_Edit]) -> bytes:
    """New units have a neighbour's place. The format is in CPython's Objects/locations.md."""
    entries = _LOCATION.findall(table)
    grown, ends = entries.copy(), list(accumulate((entry[0] & 7) + 1 for entry in entries))
    for end, start, size, _, is_entry in edits:
        number = bisect_right(ends, end if is_entry else end - 1)  # so that no event comes for a `def`'s line
        if (more := size - (end - start)) and number < len(entries):
            form, rest = entries[number][0] >> 3 & 15, entries[number][1:]
            if form in (11, 12):  # which go one or two lines on
                form = 10
            elif form in (13, 14):
                rest = _LINE_DELTA.sub(b"\0", rest, 1)
            grown[number] += bytes([0x80 | form << 3 | more - 1]) + rest
    return b"".join(grown)


def _handlers(table: bytes, moved: Callable[[int], int]) -> bytes:
    """The format is in CPython's Objects/exception_handling_notes.txt."""
    numbers, new = [0], bytearray()
    for byte in table:
        numbers[-1] = numbers[-1] << 6 | byte & 63
        if not byte & 64:
            numbers.append(0)
    for start, size, target, depth in zip(*[iter(numbers[:-1])] * 4, strict=True):
        first = len(new)
        for number in (moved(start), moved(start + size) - moved(start), moved(target), depth):
            new += bytes(number >> shift & 63 | 64 for shift in (24, 18, 12, 6) if number >> shift)
            new.append(number & 63)
        new[first] |= 0x80
    return bytes(new)
