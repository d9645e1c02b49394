"""The agent fails, leaves, or shares the interpreter."""

import os

import psutil

from support.host import GAMES


def test_a_fault_in_the_agent_is_reported_and_the_game_goes_on(debug):
    game = debug("core/calls.py", at="call")
    game.do("!import hitstop.game_agent.control.stepping as broken; del broken.Step.ends_at_line")
    game.send("next")
    report = game.wait_for("error", expects_fault=True)["message"]
    assert "had a fault and detached" in report
    assert "ends_at_line" in report
    assert (game.wait_for("exited", expects_fault=True)["code"], game.output()) == (0, "3\ndone\n")


def test_detach_restores_every_hook(start_host, tracing):
    host = start_host()
    host.script = GAMES / "faults/hooks.py"
    host.set("update")
    flags = [*host.flags, "+debuggerengine", tracing[0]]
    game = host.start_game(host.script, launcher=False, flags=flags, env={"HITSTOP_PLACEMENT": tracing[1]})
    assert host.go() == "update"
    host.value("repr(before)")
    host.do("detach")
    assert game.communicate() == ("[]\n", "")


def test_the_key_is_on_no_command_line_and_in_no_output(run):
    host = run("core/calls.py", at="call")
    game = psutil.Process(host.seen("joined")["pid"])
    seen = [game.cmdline(), psutil.Process(host.process.pid).cmdline()]
    host.go()
    assert os.environ["HITSTOP_KEY"] not in str([seen, host.events])
