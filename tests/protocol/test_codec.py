import dataclasses
import types
import typing
from enum import Enum

import msgpack
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitstop.breakpoints.model import Breakpoint
from hitstop.protocol.codec import INT32, MAX_MESSAGE_BYTES, decode, encode
from hitstop.protocol.errors import LocalError, PeerError
from hitstop.protocol.messages.base import MESSAGE_TYPES
from hitstop.protocol.messages.breakpoints import Edit, EditBreakpoints
from hitstop.protocol.messages.session import Notice

EDITS = bytes.fromhex(
    "91ffffff"  # -111
    "02000000"  # two edits
    "01000000" "61c3a92e707900" "2a000000"  # set aé.py:42
    "00000000" "622e707900" "00010000"  # remove b.py:256
)  # fmt: skip


def test_editbreakpoints_has_its_exact_layout():
    message = EditBreakpoints([Edit(True, Breakpoint("aé.py", 42)), Edit(False, Breakpoint("b.py", 256))])
    assert encode(message) == EDITS
    assert decode(EDITS) == message


def test_any_mode_but_one_removes():
    assert not decode(EDITS.replace(b"\1\0\0\0a", b"\7\0\0\0a")).edits[0].sets


def test_options_follow_the_list():
    plain = encode(EditBreakpoints([Edit(True, Breakpoint("a.py", 1))]))
    message = EditBreakpoints([Edit(True, Breakpoint("a.py", 1, hits=3))])
    assert encode(message) == plain + b"\x91\x81\xa4hits\x03"
    assert decode(encode(message)) == message


def test_the_core_table_has_its_ids():
    names = {number: kind.__name__.upper() for number, kind in MESSAGE_TYPES.items() if number > -200}
    assert [names.pop(-1), names.pop(-2)] == ["CONNECT", "DISCONNECT"]
    assert [names[number] for number in range(-101, -113, -1)] == [
        *("SENDCALLSTACK", "REQUESTTABLE", "SENDTABLE", "DEBUGRESUME", "DEBUGSTEP", "DEBUGSTEPIN"),
        *("DEBUGSTEPOUT", "SENDERRORMESSAGE", "DEBUGPOINTERINFOREQUEST", "DEBUGPOINTERINFO"),
        *("EDITBREAKPOINTS", "PAUSE"),
    ]


def values_of(hint, depth=0):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if dataclasses.is_dataclass(hint):
        hints = typing.get_type_hints(hint)
        return st.builds(
            hint, **{f.name: values_of(hints[f.name], depth + 1) for f in dataclasses.fields(hint)}
        )
    if isinstance(hint, type) and issubclass(hint, Enum):
        return st.sampled_from(hint)
    if origin is types.UnionType:
        return st.none() | values_of(arguments[0], depth)
    if origin is list:
        return st.lists(values_of(arguments[0], depth), max_size=2) if depth < 5 else st.just([])
    if origin is tuple:
        return st.tuples(*(values_of(each, depth) for each in arguments))
    if origin is dict:
        return st.dictionaries(*(values_of(each, depth) for each in arguments), max_size=2)
    text = st.text(st.characters(exclude_characters="\0", exclude_categories=()), max_size=5)
    numbers = {int: st.integers(-(2**31), 2**31 - 1), float: st.floats(allow_nan=False)}
    return {str: text, bytes: st.binary(max_size=5), bool: st.booleans(), **numbers}[hint]


MESSAGES = st.one_of([values_of(kind) for kind in MESSAGE_TYPES.values()])


@given(MESSAGES)
def test_every_message_survives_the_wire(message):
    assert decode(encode(message)) == message


@given(MESSAGES, st.integers(0, 200), st.binary(max_size=4), st.booleans())
def test_damage_gives_a_message_or_a_peer_error(message, position, junk, is_cut):
    data = encode(message)
    position %= len(data)
    try:
        assert type(decode(data[:position] + junk + (b"" if is_cut else data[position + 1 :]))).ID < 0
    except PeerError as error:
        assert str(error)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"\0", "cut short"),
        (INT32.pack(5), "unknown message id 5"),
        (INT32.pack(Notice.ID) + msgpack.packb({"text": 1}), "expected str, not int"),
        (INT32.pack(Notice.ID) + msgpack.packb({}), "lacks a field"),
        (INT32.pack(Notice.ID) + b"\x91" * 100 + b"\x90", "nested more than 32 deep"),
        (INT32.pack(Notice.ID) + b"\x91" * 5000 + b"\x90", "nested more than 32 deep"),
        (INT32.pack(Notice.ID) + msgpack.packb([[0] * 1000] * 501), "limit of 500000 items"),
        (INT32.pack(Notice.ID) + msgpack.packb([0] * 500_001), "500001 exceeds"),
        (INT32.pack(-111) + INT32.pack(2**31 - 1), "has a count of"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_is_refused_with_its_cause(data, cause):
    with pytest.raises(PeerError, match=cause):
        decode(data)


def test_a_message_past_the_limit_is_not_sent():
    with pytest.raises(LocalError, match="limit of 16 MiB"):
        encode(Notice("x" * MAX_MESSAGE_BYTES))
