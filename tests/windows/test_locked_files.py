"""A virus scanner keeps others out of a file for a moment."""

import pytest

from hitstop.breakpoints import patience, saving
from hitstop.breakpoints.grammar import parse_entry
from hitstop.debugger_host.model.breakpoint_store import BreakpointStore
from support.host import PATIENCE

pytestmark = [pytest.mark.windows, pytest.mark.wine]


class Scanner:
    """It lets go when the host first waits for it."""

    def __init__(self):
        self.winapi, self.handles, self.waits = __import__("_winapi"), [], 0

    def lock(self, path):
        winapi = self.winapi
        self.handles.append(
            winapi.CreateFile(str(path), winapi.GENERIC_READ, 0, 0, winapi.OPEN_EXISTING, 0, 0)
        )

    def let_go(self, seconds=0):
        self.waits += 1
        self.winapi.CloseHandle(self.handles.pop())


@pytest.fixture
def file(tmp_path):
    (file := tmp_path / "breakpoints.txt").write_text("a.py:1\n")
    return file


def test_a_read_and_a_save_wait_for_it(file, monkeypatch):
    scanner, store, remove = Scanner(), BreakpointStore(file, lambda: None, pytest.fail), saving._remove

    def scan_and_remove(journal):
        scanner.lock(journal)
        remove(journal)

    monkeypatch.setattr(patience, "_SECONDS", PATIENCE)
    monkeypatch.setattr(patience, "sleep", scanner.let_go)
    monkeypatch.setattr(saving, "_remove", scan_and_remove)
    scanner.lock(file)
    store.refresh()
    scanner.lock(file)
    store.add(parse_entry("b.py:2"))
    assert (file.read_text(), scanner.waits) == ("a.py:1\nb.py:2\n", 3)
    assert not saving._journals(file)


def test_the_file_is_shortened_only_while_nobody_else_can_write(file, monkeypatch):
    def delete_all():
        saving.save_change(file, lambda document: document.edited(lambda _: None))

    with file.open("ab") as shell:
        delete_all()
        shell.write(b"b.py:2\n")
    assert file.read_bytes() == b"       \nb.py:2\n"

    class Intruded(saving.FileIO):
        def truncate(self, size):
            with pytest.raises(PermissionError):
                file.open("ab")
            super().truncate(size)

    monkeypatch.setattr(saving, "FileIO", Intruded)
    delete_all()
    assert file.read_bytes() == b"       \n"


def test_an_edit_is_read_once_a_long_lock_has_ended(file, monkeypatch):
    monkeypatch.setattr(patience, "_SECONDS", 0)
    scanner, complaints = Scanner(), []
    store = BreakpointStore(file, lambda: None, complaints.append)
    scanner.lock(file)
    for _ in range(3):
        store.poll()
    assert len(complaints) == 1 and "cannot read" in complaints[0]
    scanner.let_go()
    store.poll()
    assert (list(map(str, store.entries)), store.problems) == (["a.py:1"], [])
