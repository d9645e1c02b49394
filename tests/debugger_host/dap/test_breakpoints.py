import pytest

from benchmarks.dap_client import Refused
from support.dap import DAP_GAMES
from support.host import markers


def turns(editor):
    """The turn of each stop from here to the end."""
    found = []
    while editor.landing() != "exit":
        found.append(int(editor.value("turn")))
        editor.request("continue", threadId=editor.thread)
    return found


def test_a_breakpoint_moves_to_its_statement_and_is_saved_nowhere(editor, tmp_path):
    editor.start("arena.py", "comment")
    [point] = editor.breakpoints[editor.script]
    assert (point["verified"], point["line"]) == (True, editor.line("hurt"))
    assert editor.landing() == "hurt"
    assert (editor.stop["reason"], editor.stop["hitBreakpointIds"]) == ("breakpoint", [point["id"]])
    again = editor.set_breakpoints(editor.script, editor.points("last", "comment"))
    assert again[1]["id"] == point["id"] != again[0]["id"]
    editor.set_breakpoints(editor.script, [])
    assert editor.go() == "exit"
    assert not list(tmp_path.iterdir())


def test_an_event_says_when_one_binds(editor):
    late = DAP_GAMES / "late.py"
    editor.launch({"program": str(DAP_GAMES / "arena.py")}, {late: [markers(late)["comment"]]})
    [point] = editor.breakpoints[late]
    assert (point["verified"], point["reason"]) == (False, "pending")
    assert "no loaded file" in point["message"]
    assert editor.landing() == "arrive"
    bound = editor.bodies("breakpoint")[-1]["breakpoint"]
    assert (bound["id"], bound["verified"], bound["line"]) == (point["id"], True, markers(late)["arrive"])


def test_a_file_of_the_same_name_in_another_game_does_not_stop_this_one(editor, tmp_path):
    other = tmp_path / "arena.py"
    other.write_text("print('another game')\n")
    editor.launch({"program": str(DAP_GAMES / "arena.py")}, {other: [1]})
    assert editor.landing() == "exit"


@pytest.mark.parametrize(
    ("clauses", "expected"),
    [
        ({"condition": "turn % 4 == 1"}, [1, 5]),
        ({"hitCondition": "3"}, [2]),
        ({"hitCondition": "> 4"}, [4, 5]),
        ({"hitCondition": "% 3 == 0"}, [2, 5]),
        ({"hitCondition": ">=2", "condition": "turn % 2  # odd ones"}, [3, 5]),
    ],
)
def test_conditions_and_hit_counts(editor, clauses, expected):
    assert turns(editor.start("arena.py", ("after", clauses))) == expected


def test_a_bad_one_fails_alone(editor):
    bad = [{"condition": "hp <"}, {"hitCondition": "often"}, {"hitCondition": "% 0"}, {"logMessage": "{"}]
    editor.start("arena.py", *(("hurt", each) for each in bad), ("give", {"condition": "absent"}), "last")
    points = editor.breakpoints[editor.script]
    assert [each.get("reason") for each in points] == ["failed"] * 4 + [None] * 2
    assert "not a Python expression" in points[0]["message"]
    assert editor.landing() == "give"
    assert "NameError" in editor.bodies("breakpoint")[-1]["breakpoint"]["message"]
    assert editor.go() == "last"


def test_a_log_point_prints_with_its_line(editor):
    clauses = {"logMessage": "hp is {self.hp} {{ok}}", "hitCondition": "%3"}
    assert editor.start("arena.py", ("hurt", clauses)).landing() == "exit"
    logs = [each for each in editor.bodies("output") if "source" in each]
    assert [each["output"] for each in logs] == ["hp is 8 {ok}\n", "hp is 5 {ok}\n"]
    assert (logs[0]["source"]["path"], logs[0]["line"]) == (str(editor.script), editor.line("hurt"))


def test_function_breakpoints(editor):
    editor.start("arena.py", functions=["Player.hurt"])
    assert (editor.landing(), editor.stop["reason"]) == ("hurt", "function breakpoint")
    editor.request("setFunctionBreakpoints", breakpoints=[{"name": "hurt", "condition": "self.hp == 6"}])
    assert (editor.go(), editor.value("self.hp")) == ("hurt", "6")


def test_the_breakpoints_file_counts_too_and_the_console_says_so(editor, tmp_path):
    (tmp_path / "breakpoints.txt").write_text("arrive\n")
    assert editor.start("arena.py", "last").landing() == "arrive"
    assert "breakpoints.txt adds 1 breakpoint" in editor.output("console")
    editor.value("/break Player.hurt", "repl")
    assert (tmp_path / "breakpoints.txt").read_text() == "arrive\nPlayer.hurt\n"


def test_with_no_filter_no_exception_stops(editor):
    assert editor.start("errors.py").landing() == "exit"
    assert editor.bodies("exited") == [{"exitCode": 1}]


def test_an_uncaught_exception(editor):
    assert editor.start("errors.py", filters=["uncaught"]).landing() == "uncaught"
    assert (editor.stop["reason"], editor.stop["text"]) == ("exception", "RuntimeError: out of lives")
    info = editor.request("exceptionInfo", threadId=editor.thread)
    assert (info["exceptionId"], info["description"]) == ("RuntimeError", "out of lives")
    assert info["breakMode"] == "unhandled"
    assert f"line {editor.line('uncaught')}" in info["details"]["stackTrace"]


def test_raised_exceptions_of_all_types_or_some(editor):
    assert editor.start("errors.py", filters=["raised"]).landing() == "parse"
    assert editor.request("exceptionInfo", threadId=editor.thread)["breakMode"] == "always"
    options = [{"filterId": "raised", "condition": "OSError, RuntimeError"}]
    answer = editor.request("setExceptionBreakpoints", filters=["userUnhandled"], filterOptions=options)
    assert [each["verified"] for each in answer["breakpoints"]] == [False, True]
    assert editor.go() == "uncaught"


def test_exception_info_at_another_stop_is_an_error(editor):
    editor.start("arena.py", "hurt").landing()
    with pytest.raises(Refused, match="not stopped on an exception"):
        editor.request("exceptionInfo", threadId=editor.thread)


def test_a_folder_may_be_named_like_a_breakpoint(editor, tmp_path):
    (folder := tmp_path / "jam 12:30 log #2").mkdir()
    (script := folder / "game.py").write_text("a = 1\nb = 2\n")
    editor.launch({"program": str(script)}, {script: [{"line": 2, "condition": "a"}]})
    assert editor.landing() == "game.py:2"
