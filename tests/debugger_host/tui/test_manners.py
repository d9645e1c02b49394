import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wcwidth import wcwidth

from hitstop.debugger_host.tui.lines import cells, fit, text_of, width_of, wrap


def test_a_game_cannot_steer_the_terminal_or_take_its_keys(play):
    terminal = play("hostile.py", more="{show}", size=(160, 50))
    terminal.wait_for("`eof` ends it")
    terminal.command("eof")
    terminal.wait_at("show")
    terminal.wait_for(r"printed \x1b]0;stolen\x07\x1b[2J", r"raw \x1b[31mred", r"sly = sly\x1b]0;", "read ''")
    terminal.command("print sly")
    terminal.wait_for_match(r"^ sly\\x1b\]0;stolen")
    assert b"\x1b]0;" not in terminal.raw
    assert not re.search(rb'(?<!")over the screen', re.sub(rb"\x1b\[[\d;]*m", b"", terminal.raw))


def test_an_escape_in_a_file_name_shows_as_text(open_terminal, tmp_path):
    (tmp_path / "odd\x1b]0;x\x07.py").write_text("breakpoint()\npass\n")
    terminal = open_terminal("run", "odd\x1b]0;x\x07.py")
    terminal.wait_for("STOPPED", r"─ odd\x1b]0;x\x07.py")
    assert b"\x1b]0;" not in terminal.raw


def test_wide_characters_line_up(play):
    terminal = play(at="main", size=(160, 50))
    terminal.wait_for('Player("勇者 Ada")', "name='勇者 Ada'")
    border = terminal.find("┬")[0]
    assert {terminal.screen.buffer[y][border].data for y in range(1, 48)} == {"│", "┼"}


def test_a_joined_emoji_is_explained_once_it_shows(play):
    terminal = play(at="main", size=(160, 50))
    assert b"joined emoji" not in terminal.raw
    terminal.command("!print(chr(0x1F469) + chr(0x200D) + chr(0x1F680))")
    terminal.wait_for("a joined emoji shows as its parts")


def test_no_color_leaves_every_state_readable(play):
    terminal = play(at="call", env={"NO_COLOR": "1"})
    terminal.press("2")
    terminal.wait_until(lambda: terminal.cell("▾ fight").reverse)
    assert terminal.cell("STOPPED").reverse and terminal.cell("left = player").bold
    assert not re.search(rb"\x1b\[[\d;]*\b(3\d|4\d|9\d|10\d)\b[\d;]*m", terminal.raw)


def luminance(colour):
    channels = [int(colour[at : at + 2], 16) / 255 for at in (0, 2, 4)]
    linear = [each / 12.92 if each < 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in channels]
    return 0.05 + sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def test_all_text_stands_out_on_dark_and_on_light(play):
    terminal = play(at="call", more="{fight} log hi\noff {main}\nlater.py:1", size=(160, 50))
    terminal.press("tab", "n", "j", "/", *"left", "enter")
    terminal.wait_for("returned 7", "next match")
    shown = {(cell.fg, cell.bg) for row in terminal.screen.buffer.values() for cell in row.values()}
    assert len(shown) > 12
    for ink, paper in [("e0e0e0", "1e1e1e"), ("000000", "ffffff")]:
        for fg, bg in shown:
            darker, lighter = sorted(
                [luminance(fg.replace("default", ink)), luminance(bg.replace("default", paper))]
            )
            assert lighter / darker >= 3, (fg, bg, paper)


awkward = st.text(st.sampled_from("ab 勇🎮\u0301\u200d\ufe0f\x1b\n\t\u202e\ud800"), max_size=40)


@given(st.lists(awkward, max_size=4), st.integers(0, 30))
def test_a_fitted_line_takes_exactly_its_width(texts, width):
    shown = "".join(cell for _, text in fit([("", text) for text in texts], width) for cell in cells(text))
    assert sum(map(wcwidth, shown)) == width
    assert shown.isprintable()


@given(awkward, st.integers(6, 30))
def test_wrapping_loses_nothing(text, width):
    rows = wrap([("", text)], width)
    assert all(width_of(row) <= width for row in rows)
    assert "".join("".join(cells(text_of(row))) for row in rows) == "".join(cells(text))


@pytest.mark.parametrize(("text", "width"), [("勇者", 4), ("e\u0301", 1), ("\x1b", 4), ("❤\ufe0f", 1)])
def test_widths(text, width):
    assert len(cells(text)) == width
