"""Steps, threads, stacks and sources."""

import pytest

from benchmarks.dap_client import HITSTOP, Refused


def test_steps_and_the_value_that_a_call_returned(editor):
    editor.start("arena.py", ("call", {"hitCondition": "1"})).landing()
    assert editor.walk("stepIn", "next", "stepOut") == ["hurt", "store", "call"]
    assert editor.stop["reason"] == "step"
    assert editor.locals()["(return) Player.hurt"]["value"] == "9"
    assert "(return) Player.hurt" not in editor.children_of(editor.scope(1))


def test_goto_moves_within_the_function(editor):
    editor.start("arena.py", "give").landing()

    def goto(marker):
        source = {"path": str(editor.script)}
        [target] = editor.request("gotoTargets", source=source, line=editor.line(marker))["targets"]
        editor.request("goto", threadId=editor.thread, targetId=target["id"])

    assert editor.request("gotoTargets", source={"path": "other.py"}, line=1)["targets"] == []
    goto("hurt")
    assert (editor.landing(), editor.stop["reason"]) == ("hurt", "goto")
    with pytest.raises(Refused, match=r"not in Player\.hurt"):
        goto("last")
    assert (editor.go("next"), editor.stop["reason"], editor.value("left")) == ("store", "step", "8")


def test_pause_and_threads(editor):
    editor.start("endless.py").wait_for_output("running")
    main, loader = editor.request("threads")["threads"]
    with pytest.raises(Refused, match="running"):
        editor.request("stackTrace", threadId=main["id"])
    editor.request("pause", threadId=main["id"])
    editor.landing()
    assert (editor.stop["reason"], editor.stop["allThreadsStopped"]) == ("pause", True)
    threads = {each["name"]: each["id"] for each in editor.request("threads")["threads"]}
    assert threads == {"MainThread": main["id"], "loader": loader["id"]}
    assert {each["threadId"] for each in editor.bodies("thread")} == set(threads.values())
    editor.thread = threads["loader"]
    editor.go("next")
    assert (editor.thread, editor.frames[0]["name"]) == (threads["loader"], "work")


def test_a_game_that_holds_the_gil_does_not_hold_up_the_list_of_threads(open_editor, tmp_path):
    editor, game = open_editor(command=HITSTOP), tmp_path / "game.py"
    game.write_text(
        "import ctypes, functools, operator\n"
        "libc = ctypes.PyDLL(None)\n"
        "calls = functools.partial(libc.write, 1, b'busy', 4), libc.pause\n"
        "list(map(operator.call, calls))  # with no bytecode between, at which the GIL could be given up\n"
    )
    editor.start(game).wait_for_output("busy")
    assert [each["name"] for each in editor.request("threads")["threads"]] == ["MainThread"]
    editor.wait_for_output("game.py is busy", "console")


def test_a_stack_comes_in_pages(editor):
    editor.start("values.py", "bottom").landing()
    page = editor.request("stackTrace", threadId=editor.thread, startFrame=29, levels=20)
    assert (page["totalFrames"], page["stackFrames"]) == (32, editor.frames[29:])
    assert editor.value("depth", frame=30) == editor.locals(30)["depth"]["value"] == "30"


def test_just_my_code_hides_and_skips_libraries(editor):
    editor.start("values.py", "library").landing()
    assert editor.go("stepIn") == "callback"
    assert [each["name"] for each in editor.frames] == ["convert", "<module>"]


def test_without_it_steps_enter_them(editor):
    editor.start("values.py", "library", justMyCode=False).landing()
    editor.go("stepIn")
    assert [(each["name"], each["presentationHint"]) for each in editor.frames] == [
        ("dumps", "subtle"),
        ("<module>", "normal"),
    ]


def test_code_with_no_file_has_a_source_and_takes_breakpoints(editor):
    assert editor.start("values.py").landing() == "<level script>:2"
    source = editor.frames[0]["source"]
    text = editor.request("source", source=source, sourceReference=source["sourceReference"])["content"]
    assert text.splitlines()[3] == "made = 3"
    [point] = editor.request("setBreakpoints", source=source, breakpoints=[{"line": 4}])["breakpoints"]
    assert point["verified"]
    assert editor.go() == "<level script>:4"


def test_the_console_says_when_a_file_has_been_edited(editor, tmp_path):
    game = tmp_path / "game.py"
    game.write_text("a = 1  # @first\na = 2\n")
    editor.start(game, "first").landing()
    game.write_text("\n\na = 1\na = 2\n")
    editor.go("next")
    editor.wait_for_output("game.py is not the text that this call runs", "console")
