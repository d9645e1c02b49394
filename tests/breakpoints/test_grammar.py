import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hitstop.breakpoints.grammar import Field, SpecError, parse_entry, parse_log_message
from hitstop.breakpoints.model import Breakpoint, Entry


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("player.py:42", Breakpoint("player.py", 42)),
        ("enemies/boss.py:17 if self.hp < 10", Breakpoint("enemies/boss.py", 17, "self.hp < 10")),
        ("level.py:30 hits 3", Breakpoint("level.py", 30, hits=3)),
        ("level.py:30 hits every 60", Breakpoint("level.py", 30, hits=60, hit_rule="every")),
        ("level.py:64 log spawned {kind} #1", Breakpoint("level.py", 64, log="spawned {kind} #1")),
        ("Player.jump", Breakpoint("Player.jump")),
        ("Player.jump() if grid[1:2 ]", Breakpoint("Player.jump", 0, "grid[1:2 ]")),
        (" \t player.py : 42\u00a0 ", Breakpoint("player.py", 42)),
        ("player.py:42:7", Breakpoint("player.py", 42)),
        (r'"C:\My Games\player.py":42', Breakpoint(r"C:\My Games\player.py", 42)),
        ("my log/a.py:1", Breakpoint("my log/a.py", 1)),
        ("a.py:1 if hits > log hits 2 log if hits", Breakpoint("a.py", 1, "hits > log", 2, "if hits")),
        ("a.py:1 hits 2 if name == ' log #' # why", Breakpoint("a.py", 1, "name == ' log #'", 2)),
        ("a.py:1 IF x", Breakpoint("a.py", 1, "x")),
        ("off", Breakpoint("off")),
        ("off() if x", Breakpoint("off", 0, "x")),
        ("log if x", Breakpoint("log", 0, "x")),
        ("hits # why", Breakpoint("hits")),
        ("\ufeffa.py:1", Breakpoint("a.py", 1)),
        ('"off road/car.py":3', Breakpoint("./off road/car.py", 3)),
        ('"the log file.py":3', Breakpoint("./the log file.py", 3)),
        ('"jam #2/game.py":2', Breakpoint("./jam #2/game.py", 2)),
        ('"#2/game.py":2', Breakpoint("./#2/game.py", 2)),
        ('"/jam 12:30 log/game.py":2 if x', Breakpoint("/jam 12:30 log/game.py", 2, "x")),
        ("jump # as in foes/boss.py:2", Breakpoint("jump")),
        ("a.py:1 log from/to b.py:2", Breakpoint("a.py", 1, log="from/to b.py:2")),
    ],
)
def test_what_a_line_means(text, expected):
    assert parse_entry(text) == Entry(expected)
    assert parse_entry(f"off {text}") == Entry(expected, enabled=False)
    assert parse_entry(str(expected)) == Entry(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("player.py", "player.py needs a line number"),
        ("player.py 42", "write FILE:LINE"),
        ("player.py:0", "a line number must be from 1"),
        ("player.py:4x", "write FILE:LINE"),
        (":4", "write FILE:LINE"),
        ("jam #2/game.py:2", "the # after jam starts a comment; put such a path in quotes"),
        ("level#2.py:2", "the # after level starts a comment"),
        ("jam 12:30 log/game.py:2", "the :30 after jam 12 reads as a line number; put such a path in quotes"),
        ("a.py:1:2:3", "no file name"),
        ("a.py:1 when x", "expected if, hits or log, not 'when'"),
        ("a.py:1 if", "if needs a condition"),
        ("a.py:1 if hp = 0", "not a Python expression"),
        ("a.py:1 if (yield)", "not a Python expression"),
        ("a.py:1 hits many", "hits needs a whole number"),
        ("a.py:1 hits 1 hits 2", "hits appears twice"),
        ("a.py:1 log", "log needs a message"),
        ("a.py:1 log at {pos", "does not start with a Python expression in braces"),
        ("a.py:1 if " + "x" * 2000, "longer than 2000"),
    ],
)
def test_a_bad_line_names_its_cause(text, cause):
    with pytest.raises(SpecError, match=re.escape(cause)):
        parse_entry(text)


def test_a_log_message_splits_as_an_f_string_does():
    parts = [part for part in parse_log_message("{{{ {'a': 1}['a'] !r:>3}}} {row[1:2]}") if part]
    assert parts == ["{", Field("{'a': 1}['a']", "r", ">3"), "}", " ", Field("row[1:2]", "", "")]


WORDS = [
    *("off", "if", "hits", "log", "every", "a.py", "Player.jump", "C:\\", "x", "3", "0", "é", '":3'),
    *":#{}'\"()/.<\t",
    *"   ",
]


@given(
    st.sampled_from(["", "a.py:1 ", "f ", '"a:1 ']),
    st.lists(st.sampled_from(WORDS), max_size=10).map("".join),
)
def test_any_text_is_refused_or_means_the_same_once_written_back(start, rest):
    try:
        entry = parse_entry(start + rest)
    except SpecError as error:
        assert str(error)
    else:
        assert parse_entry(str(entry)) == entry
