"""The pieces that need no terminal."""

import argparse
import io
import tokenize
from pathlib import Path
from types import SimpleNamespace

import pytest

from hitstop.debugger_host.tui.annotations import draw_banner
from hitstop.debugger_host.tui.editor import editor_command
from hitstop.debugger_host.tui.lines import text_of
from hitstop.debugger_host.tui.overlays import fuzzy_match
from hitstop.debugger_host.tui.picture import draw_picture, half_blocks
from hitstop.debugger_host.tui.syntax import Highlighter, colour_code, names_in
from hitstop.protocol.messages.inspection import Picture

TRICKY = """\
a = "'''"  # not \"\"\" a start
b = '''one
two''' + \"\"\"three \\\"\"\"
four\"\"\" if a else ""
def c(): pass
"""


@pytest.mark.parametrize(
    "text", [TRICKY, Path(argparse.__file__).read_text("utf-8")], ids=["tricky", "argparse"]
)
def test_lines_inside_long_strings_are_those_that_python_finds(text):
    lines = text.splitlines()
    highlighter = Highlighter(lines)
    assert [text_of(highlighter.line(index)) for index in range(len(lines))] == lines
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    inside = {index for token in tokens for index in range(token.start[0], token.end[0]) if lines[index]}
    assert inside == {index for index in range(len(lines)) if highlighter.line(index)[0][1]}


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("self.rect.move_ip(self.facing, 0)  # not this", ["self.rect", "self.facing"]),
        ("x = spawn(kind='orc', at=pos).y + 1e3", ["x", "pos"]),
        ("if hp == limit and items[i].alive:", ["hp", "limit", "items", "i"]),
        ("keys[pygame.K_LEFT] * SPEED", ["keys", "SPEED"]),
        ('print(f"{score} left")', ["score"]),
    ],
)
def test_the_names_of_a_line(code, names):
    assert names_in(colour_code(code)) == names


def test_fuzzy_names_rank_as_one_would_hope():
    names = ["play/layer.py", "display_error.py", "enemies/player.py", "player.py", "level.py"]
    found = sorted((match[0], name) for name in names if (match := fuzzy_match("player", name)))
    assert [name for _, name in found] == [
        "player.py",
        "enemies/player.py",
        "display_error.py",
        "play/layer.py",
    ]
    assert fuzzy_match("]^\\", "a]b^c\\")[1] == {1, 3, 5}


def test_half_blocks_let_the_background_through():
    red, blue = (255, 0, 0), (0, 0, 255)
    assert half_blocks([[red, None, None], [blue, blue, None], [red, red, None]]) == [
        [("fg:#ff0000 bg:#0000ff", "▀"), ("fg:#0000ff", "▄"), ("", " ")],
        [("fg:#ff0000", "▀▀"), ("", " ")],
    ]


def test_a_picture_keeps_its_shape_and_has_shades_without_colour(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    picture = Picture(2, 1, bytes([0, 0, 0, 255, 255, 255, 255, 255]))
    assert list(map(text_of, draw_picture(picture, 9, 9))) == ["░░░░████"] * 2
    assert draw_picture(Picture(2, 2, b"short"), 9, 9) == []


@pytest.mark.parametrize(
    ("setting", "words"),
    [("nvim", ["nvim", "+7", "{}"]), ("code -w", ["code", "-w", "--goto", "{}:7"]), ("hx", ["hx", "{}:7"])],
)
def test_each_editor_is_told_the_line_in_its_own_way(monkeypatch, tmp_path, setting, words):
    monkeypatch.setenv("EDITOR", setting)
    assert editor_command(tmp_path / "a b.py", 7) == [word.format(tmp_path / "a b.py") for word in words]


def test_a_cut_line_or_banner_is_marked():
    assert text_of(Highlighter(["x" * 2001]).line(0)) == "x" * 1999 + "…"
    stop = SimpleNamespace(frame=0, message="a\nb\nc\nd")
    game = SimpleNamespace(callstack=stop, error=None, thread_index=0, frame_index=0)
    assert [text_of(row).strip() for row in draw_banner(game, 20)] == ["a", "b", "c …"]
