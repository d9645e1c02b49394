import pytest

from hitstop.debugger_host.tui import logbook
from hitstop.debugger_host.tui.logbook import LogBook, Origin

OUT, ERR = Origin("stdout"), Origin("stderr")


@pytest.fixture
def log(play):
    terminal = play("chatty.py", at="half", more="{hit} log hit number {{number}}\n{heal} log healed")
    terminal.press("f5")
    terminal.show("Log")
    terminal.press("z")
    terminal.wait_until_gone("┬")
    terminal.wait_for("pieces", "healed ×50", "hit number 299")
    return terminal


def test_rows_are_coloured_and_lead_to_the_line_that_logged(log):
    assert len({log.cell(text).fg for text in ("[BREAKPOINT -> INFO]", "to stderr", "pieces")}) == 3
    log.press("/", *"number 42", "enter")
    log.wait_for("hit number 42 ", "↓ ")
    log.press("enter")
    log.wait_until(lambda: log.cell("return number").bg == "005f87")


def test_filters(log):
    log.press("F", *"number 29", "enter")
    log.wait_for("with 'number 29'", "hit number 29 ", "hit number 290")
    assert "healed" not in log.text
    log.press("m")
    log.wait_until_gone("hit number")
    log.press("a", "l", "l")
    log.wait_for("warn and up", "to stderr")
    assert "pieces" not in log.text and "healed" not in log.text


def test_the_view_holds_still_while_scrolled_back(log):
    log.press("home")
    log.wait_for("listening on", "hit number 0 ")
    log.press("pagedown", "pagedown")
    log.wait_until_gone("listening on")
    log.press("end")
    log.wait_for("pieces")
    log.scroll(5, 5, -30)
    log.wait_until_gone("pieces")


def rows(book):
    return [(row.text, row.repeats) for row in book.shown]


def test_output_is_joined_into_lines_before_it_is_folded():
    book = LogBook()
    for piece in ["a", "b\r\nab", "\nab\nc"]:
        book.print(OUT, piece, 0)
    assert rows(book) == [("ab", 3), ("c", 1)]
    book.print(ERR, "d\n", 0)
    book.print(OUT, "e\n", 0)
    assert rows(book)[1:] == [("c", 1), ("d", 1), ("e", 1)]


def test_an_entry_of_several_lines_folds_as_a_whole():
    book = LogBook()
    for origin in (OUT, OUT, ERR):
        book.add(origin, "one\ntwo")
    assert rows(book) == [("one", 2), ("two", 1), ("one", 1), ("two", 1)]


def test_memory_is_bounded_and_the_loss_is_counted(monkeypatch):
    monkeypatch.setattr(logbook, "MOST_ROWS", 100)
    book = LogBook()
    book.filter(lambda row: int(row.text) % 2)
    for number in range(1000):
        book.add(OUT, str(number))
    assert 890 <= book.dropped <= 900
    assert [int(row.text) for row in book.shown] == [n for n in range(book.dropped, 1000) if n % 2]


def test_long_text_is_bounded_too():
    book = LogBook()
    for letter in "abc":
        book.print(OUT, letter * 9_000_000, 0)
    assert book.dropped and sum(len(row.text) for row in book.shown) <= 20_000_000
    assert book.shown[-1].text.endswith("c")
