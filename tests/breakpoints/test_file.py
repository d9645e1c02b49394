import errno
import os
from dataclasses import replace

import pytest

from hitstop.breakpoints.file import MAX_FILE_BYTES, FileError, read_document
from hitstop.breakpoints.grammar import parse_entry
from hitstop.breakpoints.saving import save_change

# The first released format. It must open, whole, in every later release.
RELEASED = """\
# Comments and blank lines survive.

player.py:42
enemies/boss.py:17 if self.hp < 10
level.py:30 hits 3
level.py:31 hits only 3
level.py:32 hits every 3
level.py:64 log spawned {kind} at {pos}
Player.jump
off player.py:51
"""


@pytest.fixture
def file(tmp_path):
    return tmp_path / "breakpoints.txt"


@pytest.mark.parametrize(
    "saved",
    [
        RELEASED,
        "\ufeff" + RELEASED.replace("\n", "\r\n"),
        RELEASED.replace("\n", "\r"),
        RELEASED.replace("\n", "  \t\n   ").rstrip(),
    ],
    ids=["clean", "windows", "cr", "spaces"],
)
def test_the_released_format_however_it_is_saved(file, saved):
    file.write_bytes(saved.encode())
    document = read_document(file)
    assert (list(map(str, document.entries)), document.problems) == (RELEASED.splitlines()[2:], [])


def test_an_edit_keeps_everything_else(file):
    file.write_bytes(
        b"\xef\xbb\xbf# caf\xe9\r\n  a.py:1  # why\r\nnot a line\r\n\r\nb.py:2 # keep\r\nc.py : 3"
    )
    document = read_document(file)
    assert [number for number, _ in document.problems] == [3]
    changes = {"a.py": lambda entry: replace(entry, enabled=False), "b.py": lambda entry: None}
    document = document.edited(lambda entry: changes.get(entry.breakpoint.source, lambda same: same)(entry))
    save_change(file, lambda _: document.with_entry(parse_entry("d.py:4")))
    expected = (
        b"\xef\xbb\xbf# caf\xe9\r\n  off a.py:1  # why\r\nnot a line\r\n\r\n# keep\r\nc.py : 3\r\nd.py:4\r\n"
    )
    assert file.read_bytes() == expected


@pytest.mark.parametrize(
    ("data", "cause"),
    [(RELEASED.encode("utf-16"), "save it as UTF-8"), (b"#" * (MAX_FILE_BYTES + 1), "limit of 256 KiB")],
    ids=["utf-16", "large"],
)
def test_a_file_that_cannot_be_read_is_named_with_its_cause(file, data, cause):
    file.write_bytes(data)
    with pytest.raises(FileError, match=cause):
        read_document(file)


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("open", errno.EROFS)])
def test_a_failed_write_leaves_the_file_whole(file, monkeypatch, call, code):
    def fail(*arguments):
        raise OSError(code, os.strerror(code))

    file.write_text(RELEASED)
    monkeypatch.setattr(os, call, fail)
    with pytest.raises(FileError, match=os.strerror(code)):
        save_change(file, lambda document: document.with_entry(parse_entry("a.py:1")))
    assert (file.read_text(), list(file.parent.iterdir())) == (RELEASED, [file])


@pytest.mark.posix("symbolic links")
def test_a_symlink_and_the_files_mode_survive_a_write(file, tmp_path):
    (tmp_path / "real.txt").touch(0o640)
    file.symlink_to("real.txt")
    save_change(file, lambda document: document.with_entry(parse_entry("a.py:1")))
    assert (file.is_symlink(), file.read_text(), file.stat().st_mode & 0o777) == (True, "a.py:1\n", 0o640)
