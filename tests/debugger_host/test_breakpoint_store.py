"""The user's text is never lost from the breakpoints file."""

import itertools
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from hitstop.breakpoints import saving
from hitstop.breakpoints.grammar import parse_entry
from hitstop.debugger_host.model.breakpoint_store import BreakpointStore
from support.host import PATIENCE


@pytest.fixture
def file(tmp_path):
    return tmp_path / "breakpoints.txt"


def store_of(file, complain=pytest.fail):
    return BreakpointStore(file, lambda: None, complain)


def lines_of(file):
    return [line.strip() for line in file.read_text().splitlines() if line.strip()]


def test_break_shows_what_it_replaced_and_saves_its_comment(start_host, file):
    file.write_text("g.py:3 if hp < 0 hits every 2  # why\n")
    host = start_host()
    answer = host.result("break g.py:3 # again")
    assert answer["value"].endswith("it replaces `g.py:3 if hp < 0 hits every 2`")
    assert answer["replaced"] == "g.py:3 if hp < 0 hits every 2"
    assert "replaces" not in host.do("break g.py:3") + host.do("break g.py:3 log {hp} # no comment")
    host.do("break g.py:4 # new")
    assert file.read_text() == "g.py:3  # why  # again\ng.py:3 log {hp} # no comment\ng.py:4  # new\n"


def test_a_breakpoint_that_is_there_already_replaces_no_other(file):
    file.write_text("g.py:3 if a\ng.py:3 if b\n")
    assert store_of(file).put(parse_entry("g.py:3 if b"), "") is None
    assert lines_of(file) == ["g.py:3 if a", "g.py:3 if b"]


def test_two_hosts_and_a_shell_lose_nothing(file, monkeypatch):
    monkeypatch.setattr(saving, "_TURN_SECONDS", PATIENCE)  # one host may get all its 40 turns in a row
    is_done, notes = threading.Event(), []

    def shell():
        for number in itertools.count():
            with file.open("a") as end:
                end.write(f"# note {number}\n")
            notes.append(f"# note {number}")
            if is_done.wait(0.001) or number == 5000:
                return

    def host(name):
        store = store_of(file)
        for line in range(1, 11):
            kept, passing = parse_entry(f"{name}.py:{line}"), parse_entry(f"{name}.py:99")
            store.add(passing)
            store.add(kept)
            store.set_enabled([kept], False)
            store.remove([passing])

    with ThreadPoolExecutor() as threads:
        appending = threads.submit(shell)
        try:
            list(threads.map(host, "ab"))
        finally:
            is_done.set()
        appending.result()
    entries = [f"off {name}.py:{line}" for name in "ab" for line in range(1, 11)]
    assert sorted(lines_of(file)) == sorted(notes + entries)


def test_a_program_that_keeps_the_file_open_still_writes_to_it(file):
    file.write_text("a.py:1\nb.py:2\n")
    with file.open("a") as end:
        store_of(file).remove([parse_entry("a.py:1")])
        end.write("# later\n")
    assert lines_of(file) == ["b.py:2", "# later"]


@pytest.mark.parametrize(
    "renames", [False, pytest.param(True, marks=pytest.mark.posix("an open file moves"))]
)
def test_an_editor_saves_in_the_middle_of_a_change(file, renames):
    file.write_text("a.py:1\n")
    saves = ["# mine\na.py:1\n"]

    def change(document):
        if saves:
            draft = file.with_name("draft") if renames else file
            draft.write_text(saves.pop())
            if renames:
                draft.replace(file)
        return document.with_entry(parse_entry("b.py:2"))

    saving.save_change(file, change)
    assert lines_of(file) == ["# mine", "a.py:1", "b.py:2"]


def test_a_read_only_file_is_left_alone_and_the_change_is_saved_later(file):
    file.write_text("a.py:1\n")
    file.chmod(0o444)
    store = store_of(file, (complaints := []).append)
    store.add(parse_entry("b.py:2"))
    store.remove([parse_entry("a.py:1")])
    assert complaints == [f"{file} is read-only; the change holds, but is not saved"] * 2
    assert file.read_text() == "a.py:1\n"
    file.chmod(0o644)
    file.write_text("a.py:1\nc.py:3\n")
    store.add(parse_entry("d.py:4"))
    assert lines_of(file) == list(map(str, store.entries)) == ["c.py:3", "b.py:2", "d.py:4"]


def test_a_hard_link_is_kept(file, tmp_path):
    file.write_text("a.py:1\nb.py:2\n")
    os.link(file, tmp_path / "twin")
    store_of(file).remove([parse_entry("a.py:1")])
    assert (tmp_path / "twin").read_text() == file.read_text() == "b.py:2\n"


@pytest.mark.parametrize(("written", "first"), [(0, ["a.py:1"]), (10, []), (100, [])])
def test_the_next_start_tidies_after_a_host_that_died_in_a_write(file, monkeypatch, written, first):
    def die(target, data, write=saving._write):
        write(target, data if str(target.name).endswith(".tmp") else data[:written])
        if not str(target.name).endswith(".tmp"):
            raise KeyboardInterrupt

    file.write_text("a.py:1\n# a long note\nb.py:2\n")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(saving, "_write", die)
        store_of(file).remove([parse_entry("a.py:1")])
    file.with_name(".breakpoints.txt.1.tmp").write_text("half of a")
    assert len(list(file.parent.iterdir())) == 3
    store_of(file)
    assert (lines_of(file), list(file.parent.iterdir())) == ([*first, "# a long note", "b.py:2"], [file])


@pytest.mark.posix("a FIFO")
def test_a_fifo_is_refused(file):
    os.mkfifo(file)
    store = store_of(file, (complaints := []).append)
    store.add(parse_entry("a.py:1"))
    assert [each.partition(";")[0] for each in complaints] == [f"{file} is not a regular file"] * 2
    assert (list(map(str, store.active)), file.is_fifo()) == (["a.py:1"], True)


def test_a_cut_list_of_bad_lines_says_so(file):
    file.write_text("no good\n" * 25)
    store_of(file, (complaints := []).append).refresh()
    assert complaints[20:] == [f"{file}: … 5 more; `breakpoints` lists them"]
