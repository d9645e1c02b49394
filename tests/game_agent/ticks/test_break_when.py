"""`break when` stops at the end of a tick at which its condition has turned true."""

import pytest

from hitstop.breakpoints.grammar import SpecError, parse_entry
from support.replay import write_game

FALLING = """
from hitstop.game_agent import tick
def main():
    tick()
    height = 0
    while True:
        height = (height + 1) % 10
        tick()
main()
"""


def test_it_stops_at_each_turn_forward_and_backward(start_host, tmp_path):
    (tmp_path / "breakpoints.txt").write_text("when height > 6  # too high\nwhen nothing\n")
    game = start_host("run", write_game(tmp_path, FALLING))

    def go(command="continue"):
        game.go(command)
        return game.stop["reason"], game.stop["tick"], game.value("height")

    assert [go(), go()] == [("breakpoint", 8, "7"), ("breakpoint", 18, "7")]
    assert game.stop["message"] == "`height > 6` turned true"
    assert game.do("breakpoints").split("\n") == [
        " 1  when height > 6: at each tick's end, 2 hits",
        " 2  when nothing: pending: it raises NameError: name 'nothing' is not defined",
    ]
    assert [go("reverse-continue"), go("tick"), go("reverse-continue")] == [
        ("breakpoint", 8, "7"),
        ("tick", 9, "8"),
        ("breakpoint", 8, "7"),
    ]
    assert go("goto 17") == ("tick", 17, "6")
    game.go("present")

    game.do("delete all")
    game.do("break when height == 7 hits 2")  # true already, which is no turn
    game.do("break when tick % 10 == 0 log at {height}")
    game.do("tbreak when height == 9")
    assert [go(), go()] == [("breakpoint", 20, "9"), ("breakpoint", 38, "7")]
    assert game.logs() == ["at 9", "at 9"] and not game.all("error")
    assert "when height == 7 hits 2\n" in (tmp_path / "breakpoints.txt").read_text()
    assert "usage: break when CONDITION" in game.error("break when")


@pytest.mark.parametrize(
    ("text", "written", "is_when"),
    [
        ("WHEN  a[1:2] == log hits 3", "when a[1:2] == log hits 3", True),
        ("off when(x)  # why", "off when (x)", True),
        ("when s == '12:30 '", "when s == '12:30 '", True),
        ("when if x", "when if x", False),
        ("when hits 3", "when hits 3", False),
        ("when ready/game.py:3", "when ready/game.py:3", False),
    ],
)
def test_its_grammar_leaves_functions_and_folders_of_that_name_alone(text, written, is_when):
    entry = parse_entry(text)
    assert (str(entry), entry.breakpoint.is_when, parse_entry(written)) == (written, is_when, entry)


@pytest.mark.parametrize(
    ("text", "cause"), [("when x <", "not a Python expression"), ("when x hits 2 if y", "twice")]
)
def test_a_bad_line_names_its_cause(text, cause):
    with pytest.raises(SpecError, match=cause):
        parse_entry(text)
