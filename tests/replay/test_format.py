"""The stored format: what is written reads back, and a bad file costs only what is bad in it."""

import io
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitstop.protocol.errors import LocalError
from hitstop.recording import chunks, values
from hitstop.recording.chunks import Kind, digest_of
from hitstop.recording.entries import Entry, Role
from hitstop.recording.reader import Recording, open_recording
from hitstop.recording.writer import Full, Writer
from support.recordings import HEADER, START, as_chunks, chunk, read_everything, with_header

KEYS = st.none() | st.booleans() | st.integers() | st.binary() | st.text(st.characters(codec=None))
PLAIN = st.recursive(
    KEYS | st.floats(allow_nan=False),
    lambda inner: (
        st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS | st.tuples(KEYS), inner)
    ),
    max_leaves=10,
)
CLOCK = [Entry(0, Role.RESULT, "clock", number) for number in range(20)]


def written(secret=b"secret"):
    file = io.BytesIO()
    writer = Writer(file.write, secret, HEADER)
    writer.add_blob(digest_of(b"save"), b"save")
    writer.add_entries(values.pack([0, 0, [1, 0, "clock"]]), 0)
    for entry in CLOCK:
        writer.add_entries(values.pack([0, 1, entry.value]), entry.value + 1)
    writer.add_note("end", "")
    return file.getvalue()


def opened(content):
    return Recording(io.BytesIO(content), "run.hitstop")


@given(PLAIN)
def test_plain_data_comes_back_with_its_types(value):
    assert repr(values.unpack(values.pack(value))) == repr(value)


def test_a_recording_reads_back():
    recording = opened(written())
    assert (recording.header, recording.ticks, recording.notes, recording.damage) == (
        HEADER,
        20,
        {"end": [""]},
        "",
    )
    assert list(recording.entries()) == CLOCK and recording.blob(digest_of(b"save")) == b"save"


def test_every_cut_and_every_changed_byte_leaves_a_true_beginning():
    whole, lengths = written(), set()
    for position in range(len(whole)):
        changed = whole[:position] + bytes([whole[position] ^ 0x10]) + whole[position + 1 :]
        for content in (whole[:position], changed):
            entries = read_everything(content)
            assert entries == CLOCK[: len(entries)]
            lengths.add(len(entries))
        if read_everything(changed):
            assert "at byte" in opened(changed).damage
    assert lengths == set(range(21))


@given(st.lists(st.binary(max_size=30) | PLAIN.map(lambda value: b"\0" + values.pack([0, 0, value]))))
def test_any_chunks_give_entries_or_a_clear_error(parts):
    assert all(type(entry) is Entry for entry in read_everything(as_chunks(b"||".join(parts))))


def test_only_its_makers_secret_fits_and_nothing_can_be_added():
    assert opened(written()).is_sealed_with(b"secret")
    assert not opened(written(b"another")).is_sealed_with(b"secret")
    assert not opened(written() + chunk(Kind.NOTE, values.pack(["source", 1]))).is_sealed_with(b"secret")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"print('a game')\n", "is not a Hitstop recording"),
        (START[:5], "is cut short"),
        (written().replace(b"\r\n", b"\n"), "line ends"),
        (chunks.START.pack(chunks.MAGIC, 2), "has format 2"),
        (START + chunk(Kind.HEADER, values.pack({"name": 1})), "no proper `name`"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_play_is_named_with_its_cause(content, cause):
    with pytest.raises(LocalError, match=cause):
        opened(content)


def test_an_oversized_file_is_refused_unread(tmp_path):
    with open(tmp_path / "big", "wb") as file:
        file.write(written())
        file.truncate(chunks.MOST_FILE_BYTES + 1)
    with pytest.raises(LocalError, match="at most 1,024"):
        open_recording(tmp_path / "big")


def test_a_chunk_cannot_inflate_past_its_limit():
    bomb = zlib.compress(bytes(chunks.MOST_BLOB_BYTES + 1), 1)
    recording = opened(with_header(chunk(Kind.ENTRIES, bytes(4) + bomb), chunk(Kind.BLOB, bytes(16) + bomb)))
    assert list(recording.entries()) == [] and "holds too much" in recording.damage
    with pytest.raises(LocalError, match="damaged"):
        recording.blob(bytes(16))


def test_a_full_recording_still_takes_its_last_note():
    file = io.BytesIO()
    writer = Writer(file.write, b"secret", HEADER)
    writer.limit = 1 << 20
    with pytest.raises(Full, match="limit of 1 MB"):
        for _ in range(2000):
            writer.add_note("padding", bytes(1000))
    writer.add_note("end", "full", is_last=True)
    assert file.tell() <= writer.limit and opened(file.getvalue()).notes["end"] == ["full"]
