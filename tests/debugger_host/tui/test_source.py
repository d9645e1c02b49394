import sys

import pytest

from support.terminal import Terminal


def sign(terminal: Terminal, marker):
    return terminal.row(f"# @{marker} ")[0]


def test_the_gutter_tells_the_kinds_apart(play):
    more = "{fight} log hello\n{after_call} if left\noff {fight_return}"
    terminal = play(at="call", more=more, env={"NO_COLOR": "1"})
    assert [sign(terminal, each) for each in ("fight", "call", "after_call", "fight_return")] == list("■●◆×")


def test_the_values_of_the_line_show_beside_it_and_no_property_runs(play, size):
    terminal = play(at="hurt", size=size)
    terminal.wait_for("self.hp = 10  amount = 3")
    assert "▶" in terminal.row("self.hp = 10  amount = 3")


def test_a_breakpoint_is_toggled_while_the_game_runs(play, tmp_path):
    terminal = play()
    terminal.wait_for("RUNNING", "import time")
    terminal.press("c-g", *str(terminal.numbers["idle"]), "enter", "f9")
    terminal.wait_at("idle")
    assert terminal.specs["idle"] in (tmp_path / "breakpoints.txt").read_text()
    terminal.click(0, terminal.find("# @idle")[1])
    terminal.wait_until(lambda: sign(terminal, "idle") == " ")
    assert not (tmp_path / "breakpoints.txt").read_text().strip()


def test_a_condition_is_typed_and_a_bad_one_can_be_mended(play, tmp_path):
    terminal = play(at="fight")
    terminal.press("tab", "j", "B", *"damage ==", "enter")
    terminal.wait_until(lambda: "damage ==" in terminal.lines[-1] and "hits N" not in terminal.status)
    terminal.press(*" 3", "enter")
    terminal.wait_until(lambda: sign(terminal, "call") == "◆")
    assert f"{terminal.specs['call']} if damage == 3" in (tmp_path / "breakpoints.txt").read_text()
    terminal.press("c")
    terminal.wait_at("call")
    terminal.press("space")
    terminal.wait_until(lambda: sign(terminal, "call") == "×")


def test_files_open_by_a_few_letters_and_functions_by_name(play, tmp_path):
    (tmp_path / "enemies").mkdir()
    (tmp_path / "enemies" / "big_boss.py").write_text("RAGE = 11\n")
    terminal = play(at="call")
    terminal.press("c-o", *"enbs", "enter")
    terminal.wait_for("RAGE = 11", "enemies/big_boss.py")
    terminal.press("b")
    terminal.wait_until(lambda: terminal.row("RAGE").startswith("○"))
    terminal.press("g", *"plpow", "enter")
    terminal.wait_for("def power(self)")
    terminal.press("H")
    terminal.wait_for("▶")


def test_search_moves_as_it_is_typed_and_wraps_around(play):
    terminal = play(at="call")
    terminal.press("tab", "/", *"calls")
    terminal.wait_for("CALLS = []")
    assert terminal.cell("CALLS = []").bg == "ffd75f"
    terminal.press("enter", ".")
    terminal.wait_for("CALLS.append")
    terminal.press("/", *"dragon", "enter")
    terminal.wait_for("'dragon' is not in this file")


def test_run_to_the_cursor(play):
    terminal = play(at="fight")
    terminal.press("tab", "down", "down", "r")
    terminal.wait_at("after_call")


@pytest.fixture
def editor(tmp_path):
    """It asks a question on the terminal, and adds the answer to the file."""
    script = tmp_path / "my editor.txt"
    script.write_text(
        "import sys\n"
        "with open(sys.argv[2], 'a') as file:\n"
        "    print(input(f'editing {sys.argv[2].rpartition(chr(47))[2]} {sys.argv[1]}?'), file=file)\n"
    )
    return {"EDITOR": f"'{sys.executable}' '{script}'"}


def answer_editor(terminal, question, answer):
    while question.encode() not in terminal.raw:
        assert terminal.read(0.1)
    terminal.type(answer + "\r")


def test_the_editor_opens_at_the_line_and_the_change_is_noticed(play, editor):
    terminal = play(at="call", env=editor)
    terminal.press("tab", "e")
    answer_editor(terminal, f"editing arena.py +{terminal.numbers['call']}?", "# changed")
    terminal.wait_for("differs from disk", "STOPPED")


def test_the_editor_opens_the_breakpoints_file(play, editor):
    terminal = play(at="fight", env=editor)
    terminal.press("tab", "E")
    answer_editor(terminal, "editing breakpoints.txt", terminal.specs["after_call"])
    terminal.wait_until(lambda: sign(terminal, "after_call") == "●")


def test_a_missing_editor_is_named(play):
    terminal = play(at="call", env={"EDITOR": "no-such-editor"})
    terminal.press("tab", "e")
    terminal.wait_for("there is no editor no-such-editor")


def test_a_save_from_elsewhere_is_noticed_and_the_running_text_stays(play, tmp_path):
    terminal = play(at="call")
    (tmp_path / "arena.py").write_text("something_else = 1\n")
    terminal.wait_for("differs from disk", "left = player.hurt(damage)")


def test_the_list_of_breakpoints_edits_them(play, tmp_path):
    terminal = play(at="call", more="{idle}\nlater.py:3\nnonsense here", size=(160, 50))
    terminal.wait_for("1 hit", "pending", "! breakpoints.txt, line 4")
    terminal.show("Breakpoints")
    terminal.press("x", "space")
    terminal.wait_until(lambda: sign(terminal, "idle") == "×")
    saved = (tmp_path / "breakpoints.txt").read_text()
    assert saved == f"off {terminal.specs['idle']}\nlater.py:3\nnonsense here\n"
    terminal.press("enter")
    terminal.wait_until(lambda: terminal.cell("# @idle").bg == "005f87")
    terminal.press("space")
    terminal.wait_until(lambda: sign(terminal, "idle") == "●")


def test_a_file_with_spaces_tabs_and_a_very_long_line(open_terminal, tmp_path):
    (tmp_path / "my game.py").write_text(f"def f():\n\tbreakpoint()\n\tx = {[7] * 50_000}\n\treturn x\nf()\n")
    terminal = open_terminal("run", "my game.py")
    terminal.wait_for("STOPPED", "    x = [7, 7,")
    terminal.press("c-g", "4", "enter", "b", "c")
    terminal.wait_for("my game.py:4 in f", "x = [7, 7,")
