import pytest

from benchmarks.dap_client import Refused

ENDLESS = "while True: pass"


def test_the_console_runs_statements_and_a_watch_does_not(editor):
    editor.start("arena.py", "hurt").landing()
    assert editor.value("  for n in (1, 2):\n      damage += n\n", "repl") == ""
    assert editor.locals()["damage"]["value"] == "4"
    assert editor.children_of(editor.evaluate("self.bag", "repl"))["[1]"]["value"] == "'lamp'"
    assert editor.request("evaluate", expression="hero.hp")["result"] == "10"
    for text, cause in [
        ("damage = 1", "SyntaxError"),
        ("/next", "SyntaxError"),
        ("1 / 0", "ZeroDivisionError"),
    ]:
        with pytest.raises(Refused, match=cause):
            editor.evaluate(text)


def test_a_slash_gives_a_command_in_the_editors_frame(editor):
    editor.start("arena.py", "hurt").landing()
    assert editor.value("/print turn", "repl", frame=1) == "0"
    assert "continue" in editor.value("/", "repl")
    with pytest.raises(Refused, match="did you mean where"):
        editor.value("/whree", "repl")
    editor.value("/next", "repl")
    assert editor.landing() == "store"
    editor.value("/next", "repl")
    editor.wait_for("stopped")
    editor.value("/quit", "repl")  # with the frame of the stop before
    assert editor.landing() == "exit"
    assert editor.bodies("exited")


def test_tick_runs_game_frames_and_logs_have_their_line(editor):
    editor.start("endless.py", ("frame", {"hitCondition": "1"})).landing()
    editor.value("/tick 5", "repl")
    editor.landing()
    assert (editor.stop["reason"], editor.value("frames")) == ("tick", "5")
    assert "tick 5" in editor.stop["description"]
    [log] = [each for each in editor.bodies("output") if "source" in each]
    assert log["output"] == "[WORLD -> WARN] ready\n"
    assert (log["source"]["path"], log["line"]) == (str(editor.script), editor.line("log"))


def test_a_running_game_answers_the_console(editor):
    editor.start("endless.py", "over").wait_for_output("running")  # or its end could overtake the answer
    editor.request("evaluate", expression="frames = -100", context="repl")
    assert (editor.landing(), editor.go()) == ("over", "exit")


def test_completions(editor):
    editor.start("arena.py", "hurt").landing()

    def complete(text, column, **more):
        found = editor.request(
            "completions", text=text, column=column, frameId=editor.frames[0]["id"], **more
        )
        return [(each["label"], each["start"], each["length"]) for each in found["targets"]]

    assert complete("self.h + 1", 7) == [("hp", 5, 1), ("hurt", 5, 1)]
    assert complete("x\n'😀', dama", 11, line=2) == [("damage", 6, 4)]
    assert complete("/fini", 6) == [("finish", 1, 4)]
    assert complete("/print self.mo", 15) == [("mood", 12, 2)]
    assert editor.value("self.reads") == "0"


def test_cancel_ends_the_request_that_it_names(editor):
    editor.initialize(supportsProgressReporting=True)
    editor.start("arena.py", "hurt").landing()
    texts = (ENDLESS, "damage = 5", "damage", "/sleep 999")
    endless, waiting, spared, asleep = (
        editor.send("evaluate", expression=text, context="repl", frameId=editor.frames[0]["id"])
        for text in texts
    )
    progress = editor.wait_for("progressStart")
    assert progress["requestId"] == endless
    for number, how in [
        (waiting, {"requestId": waiting}),
        (asleep, {"requestId": asleep}),
        (endless, {"progressId": progress["progressId"]}),
    ]:
        editor.request("cancel", **how)
        with pytest.raises(Refused, match=r"^cancelled$"):
            editor.response(number)
    assert editor.response(spared)["result"] == "1"
    editor.wait_for("progressEnd")
    assert editor.go("next") == "store"


@pytest.mark.parametrize("command", ["cancel", "pause"])
def test_an_evaluation_can_be_ended_the_moment_that_it_is_sent(editor, command):
    editor.start("arena.py", "hurt").landing()
    for _ in range(5):
        endless = editor.send("evaluate", expression=ENDLESS, context="repl")
        editor.send(command, **{"requestId": endless} if command == "cancel" else {"threadId": editor.thread})
        with pytest.raises(Refused, match="cancelled"):
            editor.response(endless)
    assert editor.value("damage") == "1"


def test_reload_keeps_a_breakpoint_that_the_editor_has_moved(editor, tmp_path):
    game = tmp_path / "game.py"
    text = "def speed():\n    return 1  # @speed\n\nwhile True:\n    speed()  # @call\n"
    game.write_text(text)
    editor.start(game, "call").landing()
    game.write_text(text.replace("    return 1", "    bonus = 1\n    return 1 + bonus"))
    editor.set_breakpoints(game, editor.points("speed"))
    assert "reloaded game.py" in editor.value("/reload", "repl")
    assert (editor.go(), editor.value("bonus")) == ("speed", "1")
