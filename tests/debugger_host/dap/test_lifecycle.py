import json
import os
import re
import subprocess
import sys

import psutil
import pytest

from benchmarks.dap_client import HITSTOP, PATIENCE, Refused
from hitstop.debugger_host.dap.framing import Decoder, encode
from support.dap import DAP_GAMES


def game_process(editor):
    return psutil.Process(editor.wait_for("process")["systemProcessId"])


def attach(editor, breakpoints=None, **configuration):
    """Returns a function that makes the command of a game that joins."""
    editor.launch({"port": 0} | configuration, breakpoints, request="attach")
    editor.port = re.search(r"debuggerport (\d+)", editor.output("console"))[1]
    return lambda *game: [sys.executable, "-m", "hitstop.game_agent", *game, "+debuggerport", editor.port]


def test_a_run_ends_with_its_output_then_its_code(editor):
    assert editor.start("arena.py").landing() == "exit"
    assert editor.output("stdout").splitlines() == [f"turn {turn} {9 - turn}" for turn in range(6)]
    assert editor.output("stderr") == "bye\n"
    assert [each["event"] for each in editor.messages[-2:]] == ["exited", "terminated"]
    assert editor.bodies("exited") == [{"exitCode": 3}]
    assert editor.close() == 0


def test_launch_takes_a_debugpy_configuration(open_editor, tmp_path):
    (tmp_path / ".env").write_text("FROM_FILE='a b'\nADDED=loses\n")
    editor = open_editor(env=os.environ | {"REMOVED": "here"})
    editor.start(
        "report.py",
        args=["two words", "+speed"],
        env={"ADDED": "yes", "REMOVED": None, "HITSTOP_KEY": "of another host"},
        envFile=".env",
        python=[sys.executable, "-O"],
        django=True,
        stopOnEntry=True,
    )
    assert (editor.landing(), editor.stop["reason"]) == ("report.py:1", "entry")
    assert editor.go() == "exit"
    facts = {"argv": ["two words", "+speed"], "cwd": str(tmp_path), "optimize": 1}
    assert json.loads(editor.output("stdout")) == facts | {
        "ADDED": "yes",
        "REMOVED": None,
        "FROM_FILE": "a b",
    }


def test_a_module_with_its_arguments_in_one_string(editor):
    editor.start("report.py", "report", program=None, module="report", cwd=str(DAP_GAMES), args="a 'b c' #d")
    assert editor.landing() == "report"
    assert editor.value("facts['argv']") == "['a', 'b c', '#d']"


def test_no_debug_ignores_breakpoints_and_the_folder_is_the_programs(editor):
    assert editor.start("report.py", "report", noDebug=True, cwd=None).landing() == "exit"
    assert json.loads(editor.output("stdout"))["cwd"] == str(DAP_GAMES)


def test_a_bad_configuration_names_its_fault(editor):
    editor.initialize()
    program = {"program": str(DAP_GAMES / "report.py")}
    for configuration, cause in [
        ({}, "either program or module"),
        ({"program": "absent.py"}, "no file .*absent.py"),
        (program | {"cwd": "nowhere"}, "no folder .*nowhere"),
        (program | {"args": [1]}, "each of args must be a string"),
        (program | {"args": "'"}, "args: no closing quotation"),
        (program | {"env": {"A": 1}}, "A must be a string"),
        (program | {"console": "window"}, "console must be"),
        (program | {"python": "no-such-python"}, "cannot start no-such-python"),
    ]:
        with pytest.raises(Refused, match=cause):
            editor.request("launch", **configuration)


def test_options_that_keep_the_agent_out_get_advice(editor):
    assert editor.start("report.py", pythonArgs=["-I", "-S"]).landing() == "exit"
    assert "hitstop" in editor.output("stderr")
    assert f"look at the options of {sys.executable}" in editor.output("console")


def test_breakpoints_may_come_before_launch_and_lines_may_start_at_0(editor):
    editor.script = DAP_GAMES / "arena.py"
    editor.initialize(linesStartAt1=False, columnsStartAt1=False)
    editor.wait_for("initialized")
    [point] = editor.set_breakpoints(editor.script, [editor.line("comment") - 1])
    assert (point["verified"], point["reason"]) == (False, "pending")
    editor.request("configurationDone")
    editor.request("launch", program=str(editor.script))
    editor.landing()
    assert (editor.frames[0]["line"], editor.frames[0]["column"]) == (editor.line("hurt") - 1, 0)
    assert editor.bodies("breakpoint")[-1]["breakpoint"]["line"] == editor.line("hurt") - 1


def test_restart_keeps_the_breakpoints_and_takes_a_new_configuration(editor):
    editor.start("report.py", "report", args=["old"]).landing()
    first, stale = game_process(editor), editor.frames[0]["id"]
    editor.request("restart")
    assert (editor.landing(), editor.value("facts['argv']")) == ("report", "['old']")
    assert not first.is_running()
    with pytest.raises(Refused, match="has run since"):
        editor.request("scopes", frameId=stale)
    editor.request("restart", arguments={"program": str(editor.script), "args": ["new"]})
    assert (editor.landing(), editor.value("facts['argv']")) == ("report", "['new']")
    editor.value("/restart", "repl")
    assert editor.landing() == "report"
    assert len(editor.request("threads")["threads"]) == 1
    assert not editor.bodies("exited")


@pytest.mark.parametrize("way", ["terminate", "disconnect", "end of input", "signal"])
def test_leaving_ends_a_launched_game(editor, way):
    editor.start("arena.py", "hurt").landing()
    game = game_process(editor)
    if way in ("terminate", "disconnect"):
        editor.request(way)
        editor.wait_for("terminated")
        assert editor.bodies("exited")[0]["exitCode"] != 0
    elif way == "signal" and sys.platform != "win32":
        editor.process.terminate()
    else:
        editor.process.stdin.close()
    if way != "terminate":
        assert editor.process.wait(PATIENCE) == 0
    assert not game.is_running()


def test_disconnect_can_let_a_launched_game_run_on(editor, tmp_path):
    game = tmp_path / "game.py"
    game.write_text("print('unheard')  # @first\nopen('finished', 'w').close()\n")
    editor.start(game, "first").landing()
    process = game_process(editor)
    editor.request("disconnect", terminateDebuggee=False)
    assert editor.process.wait(PATIENCE) == 0
    while process.is_running() and not (tmp_path / "finished").exists():
        psutil.wait_procs([process], timeout=0.05)
    assert (tmp_path / "finished").exists()


def test_attach_waits_for_a_game_and_leaves_it_running(editor):
    editor.script = DAP_GAMES / "arena.py"
    command = attach(editor, {editor.script: editor.points("after")})
    game = editor.spawn(command(editor.script))
    assert editor.landing() == "after"
    assert editor.go() == "after"
    assert editor.output("stdout") == "turn 0 9\n"
    assert editor.bodies("capabilities")[0]["capabilities"]["supportsRestartRequest"] is False
    with pytest.raises(Refused, match="launched"):
        editor.request("restart")
    editor.request("disconnect")
    assert game.wait(PATIENCE) == 3


def test_attach_to_a_port_in_use_says_so(open_editor):
    first = open_editor()
    attach(first)
    with pytest.raises(Refused, match=first.port):
        open_editor().launch({"listen": {"port": int(first.port)}}, request="attach")


def test_a_game_in_another_folder_shows_the_editors_files(editor, tmp_path):
    (tmp_path / "deployed").mkdir()
    for name in ("arena.py", "late.py"):
        (tmp_path / "deployed" / name).write_bytes((DAP_GAMES / name).read_bytes())
    editor.script = DAP_GAMES / "arena.py"
    editor.spawn(attach(editor, {editor.script: editor.points("last")})(tmp_path / "deployed" / "arena.py"))
    assert editor.landing() == "last"
    assert editor.frames[0]["source"]["path"] == str(editor.script)
    assert editor.go() == "exit"
    assert editor.bodies("exited") == [{"exitCode": 3}]


def test_a_second_game_has_threads_of_its_own(editor):
    editor.script = DAP_GAMES / "family.py"
    command = attach(editor, {editor.script: editor.points("child", "parent")})
    editor.spawn(command(editor.script, editor.port))
    assert (editor.landing(), editor.stop["allThreadsStopped"]) == ("child", False)
    assert len({each["name"] for each in editor.request("threads")["threads"]}) == 2
    assert editor.walk("continue", "continue") == ["parent", "exit"]


def test_an_editor_that_does_not_read_holds_up_no_game(tmp_path):
    game = tmp_path / "flood.py"
    game.write_text("for _ in range(400): print('x' * 50_000)\nopen('finished', 'w').close()\n")
    requests = [("initialize", {}), ("launch", {"program": str(game)}), ("configurationDone", {})]
    with subprocess.Popen(HITSTOP, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as adapter:
        try:
            for number, (command, arguments) in enumerate(requests, 1):
                message = {"seq": number, "type": "request", "command": command, "arguments": arguments}
                adapter.stdin.write(encode(message))
            while not (tmp_path / "finished").exists():
                with pytest.raises(subprocess.TimeoutExpired):
                    adapter.wait(0.05)
            decoder, events = Decoder(), []
            while not any(each.get("event") == "terminated" for each in events[-1:]):
                events += decoder.feed(adapter.stdout.read(65536))
        finally:
            adapter.terminate()
    outputs = [each["body"] for each in events if each.get("event") == "output"]
    shown = sum(len(each["output"]) for each in outputs if each["category"] == "stdout")
    notes = "".join(each["output"] for each in outputs if each["category"] == "console")
    dropped = sum(int(each.replace(",", "")) for each in re.findall(r"dropped ([\d,]+)", notes))
    assert dropped > 0
    assert shown + dropped == 400 * 50_001


def test_a_game_with_no_debugging_says_so_and_can_be_ended(editor):
    editor.start("endless.py", noDebug=True).wait_for_output("running")
    with pytest.raises(Refused, match="without debugging"):
        editor.request("pause", threadId=1)
    editor.request("terminate")
    assert editor.landing() == "exit"
