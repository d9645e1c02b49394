import sys

import pytest

from support.host import GAMES, markers

CRASH = GAMES / "logs/crash.py"
PLACE = f"line {markers(CRASH)['crash']} in load_level"


def test_with_no_host_the_stack_is_in_the_log_file(play, tmp_path):
    assert play("crash.py", "log").returncode != 0
    [file] = tmp_path.glob("Saved/*.log.crash" if sys.platform == "win32" else "Saved/*.log")
    assert PLACE in file.read_text("utf-8")


@pytest.mark.parametrize("arguments", [[], ["log"]])
def test_the_stack_reaches_the_host_and_the_log_file_if_there_is_one(run, saved, arguments):
    host = run("logs/crash.py", *arguments)
    assert host.go() == "exit"
    [report] = host.all("log")
    assert (report["level"], report["line"]) == ("fatal", host.line("crash"))
    assert PLACE in report["stack"]
    assert [PLACE in text for text in saved()] == [True] * len(arguments)


@pytest.mark.parametrize("arguments", [[], ["log"]])
def test_a_game_from_another_terminal_shows_its_stack(start_host, tmp_path, arguments):
    (temporary := tmp_path / "temporary").mkdir()
    host = start_host(env={"TMPDIR": str(temporary)})
    game = host.start_game(CRASH, *arguments)
    host.send("continue")
    game.wait()
    host.wait_for("exited")
    assert PLACE in host.all("log")[0]["stack"]
    host.quit()  # it holds the unsaved recording until then
    assert not list(temporary.iterdir())


def test_a_game_that_uses_faulthandler_itself_keeps_it(play):
    assert PLACE in play("crash.py", "log", options=["-X", "faulthandler"]).stderr
