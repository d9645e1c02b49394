import json
import os
import subprocess

import psutil
import pytest

from benchmarks.dap_client import PATIENCE, Refused
from support.dap import DAP_GAMES


def ask_for_terminal(editor, game, **configuration):
    editor.script = DAP_GAMES / game
    editor.initialize(supportsRunInTerminalRequest=True)
    return editor.send("launch", program=str(editor.script), console="integratedTerminal", **configuration)


def answer(editor, *, success=True):
    asked = editor.take(lambda message: message["type"] == "request")
    response = {"type": "response", "request_seq": asked["seq"], "command": asked["command"], "body": {}}
    editor.send_message(
        response | {"success": success} | ({} if success else {"message": "no terminal today"})
    )
    return asked["arguments"]


def start(editor, game, marker, **configuration):
    launching = ask_for_terminal(editor, game, **configuration)
    asked = answer(editor)
    # A terminal has an environment of its own.
    shell = editor.spawn(
        asked["args"], cwd=asked["cwd"], env=os.environ | {"HITSTOP_KEY": "x", "REMOVED": "1"}
    )
    editor.response(launching)
    editor.set_breakpoints(editor.script, editor.points(marker))
    editor.request("configurationDone")
    assert editor.landing() == marker
    return asked, shell


def test_a_game_runs_in_the_terminal_with_no_secret_on_a_command_line(editor):
    asked, shell = start(editor, "report.py", "report", env={"ADDED": "a secret", "REMOVED": None})
    key = editor.value("os.environ['HITSTOP_KEY']").strip("'")
    family = [psutil.Process(shell.pid), *psutil.Process(shell.pid).children(recursive=True)]
    public = json.dumps([asked, *(each.cmdline() for each in family)])
    assert len(key) >= 32 and len(family) >= 2
    assert all(secret not in public for secret in (key, os.environ["HITSTOP_KEY"], "a secret"))
    assert editor.go() == "exit"
    printed = json.loads(shell.stdout.read())
    assert (printed["ADDED"], printed["REMOVED"], editor.output("stdout")) == ("a secret", None, "")


def test_its_exit_code_reaches_editor_and_shell(editor):
    _, shell = start(editor, "arena.py", "last", redirectOutput=True)
    assert editor.go() == "exit"
    assert (editor.bodies("exited"), shell.wait(PATIENCE)) == ([{"exitCode": 3}], 3)
    assert editor.output("stdout") == shell.stdout.read() != ""


def test_restart_and_terminate_reach_it(editor):
    _, first = start(editor, "arena.py", "hurt")
    restarting = editor.send("restart")
    second = editor.spawn(answer(editor)["args"])
    editor.response(restarting)
    assert editor.landing() == "hurt"
    editor.request("terminate")
    assert first.wait(PATIENCE) != 0 != second.wait(PATIENCE)
    assert first.stdout.read() == second.stdout.read() == ""


def test_a_refusal_fails_the_launch(editor):
    launching = ask_for_terminal(editor, "arena.py")
    answer(editor, success=False)
    with pytest.raises(Refused, match="no terminal today"):
        editor.response(launching)
    assert editor.close() == 0


def test_a_terminal_that_is_too_late_starts_nothing(editor):
    ask_for_terminal(editor, "arena.py")
    command = answer(editor)["args"]
    assert editor.close() == 0
    late = subprocess.run(command, capture_output=True, text=True)
    assert (late.stdout, late.returncode) == ("", 1)
    assert late.stderr.startswith("hitstop: cannot start the game")


def test_an_editor_with_no_terminal_gets_the_output_itself(editor):
    assert editor.start("arena.py", console="integratedTerminal").landing() == "exit"
    assert "turn 5" in editor.output("stdout")
