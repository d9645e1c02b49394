import pytest

from hitstop.debugger_host.tui.prompt import is_unfinished


def test_enter_repeats_the_last_step(play):
    terminal = play(at="fight")
    terminal.type("next\rprint damage * 111\r\r")
    terminal.wait_at("after_call")
    terminal.wait_for("333", "Enter repeats next")


def test_history_outlasts_the_program(open_terminal):
    first = open_terminal()
    first.type("help finish\r")
    first.wait_for("Run until this call returns")
    first.press("c-d")
    assert first.wait_for_exit() == 0
    second = open_terminal()
    second.press("up")
    second.wait_until(lambda: "help finish" in second.lines[-1])


COMPLETED = {
    "brea": "break",
    "help fini": "help finish",
    "break are": "break arena.py",
    "break Player.hu": "break Player.hurt",
    "break hur": "break Player.hurt",
    "delete a": "arena.py:",
    "print pla": "print player",
    "!x = player.pow": "player.power",
    "b 30 if dam": "if damage",
}


def test_tab_completes_and_runs_no_property(play):
    terminal = play(at="call")
    for typed, completed in COMPLETED.items():
        terminal.type(typed + "\t")
        terminal.wait_until(lambda completed=completed: completed in terminal.lines[-1], completed)
        terminal.press("c-u")
        terminal.wait_for("type a command")
    terminal.type("print ('calls', CALLS)\r")
    terminal.wait_for("('calls', [])")


def test_a_statement_may_have_several_lines(play):
    terminal = play(at="call")
    terminal.type("!for each in range(4):\rrounds += each\r\r")
    terminal.wait_for("rounds = 8")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("!x = 1", False),
        ("!x = (1,", True),
        ("!x = (1,\n2)", False),
        ("! if x:", True),
        ("!if x:\n    y()", True),
        ("!if x:\n    y()\n    ", False),
        ("!x = = 1", False),
        ("print (1,", False),
    ],
)
def test_which_statements_are_unfinished(text, expected):
    assert is_unfinished(text) is expected


def test_a_slip_gets_a_suggestion_and_a_long_answer_gets_the_screen(open_terminal):
    terminal = open_terminal()
    terminal.type("contniue\r")
    terminal.wait_for("did you mean continue?")
    terminal.type("help\r")
    terminal.wait_for("break [SPEC]", "PgDn more")
    terminal.press(*["pagedown"] * 5)
    terminal.wait_for("where [full]")


def test_ctrl_c_cancels_an_evaluation(play, tmp_path):
    terminal = play(at="call")
    terminal.type("!exec(\"print('spin' * 2)\\nwhile True: pass\")\r")
    terminal.wait_for("spinspin", "Ctrl-C cancel")
    terminal.press("c-c")
    terminal.wait_for("cancelled")
    terminal.type("print rounds * 1111\r")
    terminal.wait_for("2222", "STOPPED")
