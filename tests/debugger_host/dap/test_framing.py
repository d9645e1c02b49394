import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitstop.debugger_host.dap.framing import MAX_BODY_BYTES, MAX_HEADER_BYTES, Decoder, Malformed, encode

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text() | st.just("Content-Length: 1\r\n\r\n"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=6,
)
MESSAGES = st.dictionaries(st.text(max_size=5), VALUES, max_size=3)
PIECES = st.sampled_from(
    [
        b"Content-Length: ",
        b"\r\n",
        b"\r\n\r\n",
        b"2",
        b"0",
        b"-1",
        b"99999999",
        b"{}",
        b"[",
        b"\xff",
        b"x" * 700,
    ]
)
STREAMS = st.lists(PIECES | st.binary(max_size=8) | MESSAGES.map(encode), max_size=20).map(b"".join)
CUTS = st.lists(st.integers(1, 1500), max_size=30)


def decode(stream, cuts=()):
    decoder, found = Decoder(), []
    for size in [*cuts, len(stream)]:
        found += decoder.feed(stream[:size])
        stream = stream[size:]
    return found


@given(st.lists(MESSAGES, max_size=4), CUTS)
def test_messages_survive_any_cutting(messages, cuts):
    assert decode(b"".join(map(encode, messages)), cuts) == messages


@given(STREAMS, CUTS)
def test_any_bytes_give_the_same_answer_however_they_are_cut(stream, cuts):
    found = decode(stream)
    assert all(isinstance(each, dict | Malformed) for each in found)
    assert decode(stream, cuts) == found


@given(st.binary(max_size=200), MESSAGES)
def test_the_message_after_a_bad_body_is_read(body, message):
    assert decode(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) + encode(message))[1:] == [message]


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        (b"Content-Length: many\r\n\r\n{}", "Content-Length"),
        (b"Content-Length: -2\r\n\r\n{}", "Content-Length"),
        (b"Content-Length: 2\r\n\r\n[]", "not a JSON object"),
        (b"Content-Length: 2\r\n\r\n\xff\xfe", "not JSON"),
        (b"Content-Length: 200000\r\n\r\n" + b"[" * 200_000, "not JSON"),
    ],
    ids=["word", "negative", "list", "bytes", "deep"],
)
def test_a_bad_message_is_named_and_the_next_is_read(stream, cause):
    bad, good = decode(stream + encode({"a": 1}))
    assert cause in bad.reason
    assert good == {"a": 1}


def test_other_headers_and_letter_cases_are_allowed():
    assert decode(b"content-length:2\r\nContent-Type: application/json\r\n\r\n{}") == [{}]


def test_a_body_at_the_limit_is_read():
    message = {"a": "x" * (MAX_BODY_BYTES - len('{"a":""}'))}
    assert decode(encode(message)) == [message]


def test_a_body_over_the_limit_is_refused_at_its_header_and_never_held():
    decoder = Decoder()
    [refusal] = decoder.feed(b"Content-Length: %d\r\n\r\n" % (MAX_BODY_BYTES + 1))
    assert "limit of 4 MiB" in refusal.reason
    assert decoder.feed(b" " * MAX_BODY_BYTES) == []
    assert decoder.held_bytes == 0
    assert decoder.feed(b" " + encode({})) == [{}]


def test_a_header_that_never_ends_is_not_held():
    decoder = Decoder()
    assert decoder.feed(b"x" * 100_000) == []
    assert decoder.held_bytes <= MAX_HEADER_BYTES


def test_a_lone_surrogate_leaves_as_valid_text():
    assert decode(encode({"a": "\ud800é"})) == [{"a": "?é"}]
