"""Which runs are recorded, and what becomes of a recording."""

import json
import os
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from platformdirs import user_state_path

from hitstop.game_agent.runtime.first_statement import is_first_statement
from hitstop.protocol.messages.base import Done
from hitstop.protocol.messages.control import DebugResume
from hitstop.protocol.messages.recording import FlushRecording, RecordingPiece, RecordingSize, RecordingState
from hitstop.protocol.messages.session import Sync
from hitstop.recording.reader import open_recording
from hitstop.recording.trust import is_own
from hitstop.recording.unsaved import remove_unless_held
from support.host import GAMES, HITSTOP, PATIENCE, free_port
from support.mock_game import MockGame
from support.processes import python_of
from support.relay import Relay
from support.replay import record, write_game

DICE = GAMES / "replay/dice.py"


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    return folder


def unsaved(temporary):
    return list(temporary.glob("hitstop-unsaved-*"))


def exact_ticks(path, *options):
    command = [*HITSTOP, "replay", "--verify", "--json", *options, str(path)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert ended.returncode == 0, ended
    return json.loads(ended.stdout)["tick"]


def test_a_run_can_be_saved_while_it_lives_and_after_and_goes_with_the_host(run, tmp_path, temporary):
    game = run("replay/dice.py", "exit")
    game.go("tick 3")
    assert game.value("[name for name in os.environ if 'HASH' in name]") == "[]"
    assert game.result("record")["ticks"] == 3
    [file] = unsaved(temporary)
    saved = game.result("record save early.hitstop")
    assert saved["ticks"] == 3 and "the game's source" in saved["value"]
    assert {stat.S_IMODE(each.stat().st_mode) for each in (file, tmp_path / "early.hitstop")} == {0o600}
    (tmp_path / "notes.txt").write_text("mine")
    assert "is not a recording" in game.error("record save notes.txt")
    assert "there is no folder" in game.error("record save nowhere/run.hitstop")
    assert (tmp_path / "notes.txt").read_text() == "mine"
    assert game.go("goto 1") and game.result("record")["ticks"] == 3
    game.go("present")
    assert game.go() == "exit"
    game.do("record save whole.hitstop")
    assert game.quit() == 0 and not unsaved(temporary) and not game.all("notice")
    assert (exact_ticks(tmp_path / "early.hitstop"), exact_ticks(tmp_path / "whole.hitstop")) == (3, 10)


def test_a_named_file_keeps_each_run_to_its_last_tick(start_host, tmp_path):
    game = start_host("run", "--record", "run.hitstop", DICE, "exit")
    game.go("tick 2")
    assert "already" in game.error("record save run.hitstop")
    game.do("restart")
    game.go("tick 5")
    game.quit()
    assert (exact_ticks(tmp_path / "run.1.hitstop"), exact_ticks(tmp_path / "run.hitstop")) == (2, 5)


def test_a_named_file_never_replaces_another_kind(tmp_path):
    game = write_game(tmp_path, "print('ran')")
    host = subprocess.run([*HITSTOP, "run", "--record", game, game], capture_output=True, text=True)
    assert host.returncode == 1 and "is not a recording" in host.stderr
    command = [sys.executable, "-m", "hitstop.game_agent", game, "+recordfile", game]
    alone = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert alone.stdout == "ran\n" and "is not a recording" in alone.stderr
    assert game.read_text() == "print('ran')"


def test_no_record(start_host, temporary):
    game = start_host("run", "--no-record", DICE, "exit")
    assert "switched off" in game.do("record") and "switched off" in game.error("record save run.hitstop")
    assert not unsaved(temporary)


@pytest.mark.parametrize("ending", ["raise", "abort"])
def test_the_last_few_crashes_are_kept(run, ending):
    crashes = user_state_path("hitstop", appauthor=False) / "crashes"
    crashes.mkdir(parents=True)
    for age, name in enumerate([*(f"2020010{day}-000000-old.hitstop" for day in range(5)), "mine.hitstop"]):
        (crashes / name).touch()
        os.utime(crashes / name, (100 - age, 100 - age))
    game = run("replay/dice.py", ending)
    game.go()
    if ending == "abort":
        game.do("record")
        assert game.go() == "exit"
    game.quit()
    kept = Path(game.seen("notice", lambda it: "crash" in it["message"])["message"].rpartition(" replay ")[2])
    assert exact_ticks(kept) == 10
    assert {each.name for each in crashes.iterdir()} == {
        kept.name,
        "mine.hitstop",
        *(f"2020010{day}-000000-old.hitstop" for day in range(4)),
    }


def test_a_game_from_another_terminal_and_its_next_host(start_host, tmp_path, temporary):
    """The first host takes the file with it, so the second gets it over the link, in several pieces."""
    write_game(
        tmp_path,
        """
        import os, time
        from hitstop.game_agent import tick
        noise = os.urandom(700_000)
        print([name for name in os.environ if "HASH" in name], flush=True)
        while True:
            tick()
            time.sleep(0.01)
        """,
    )
    first = start_host(port=free_port())
    process = first.start_game("game.py")
    first.go("tick")
    assert process.stdout.readline() == "[]\n" and first.seen("joined")["pid"] == python_of(process).pid
    first.quit()
    assert not unsaved(temporary)
    second = start_host(port=first.port)
    saved = second.result("record save run.hitstop")
    assert saved["bytes"] > 700_000 and exact_ticks(tmp_path / "run.hitstop") >= 1


def test_a_game_that_may_be_anyones_is_saved_without_the_users_seal(start_host, tmp_path, temporary):
    host = start_host()
    with Relay(host.port) as relay:
        process = host.start_game(DICE, "exit", flags=relay.flags)
        host.go("tick 2")
        assert "--trust" in host.do("record save run.hitstop")
        assert host.go() == "exit" and process.wait(PATIENCE) == 0
    assert not unsaved(temporary) and "has gone with it" in host.error("record save late.hitstop")
    assert exact_ticks(tmp_path / "run.hitstop", "--trust") == 2
    with closing(open_recording(tmp_path / "run.hitstop")) as recording:
        assert not is_own(recording)


def test_a_game_does_not_choose_what_the_host_reads_or_deletes(start_host, tmp_path):
    def answer(request):
        return [RecordingSize(10, 1) if isinstance(request, FlushRecording) else RecordingPiece(b"")]

    record(tmp_path, DICE, "exit")
    host = start_host()
    game = MockGame(host.port, answer, pid=os.getpid())
    game.send(RecordingState(str(tmp_path / "run.hitstop"), why="at once\x1b[2J"))
    assert "\x1b" not in host.seen("notice")["message"]
    assert "only a part" in host.error("record save copy.hitstop")
    host.quit()
    game.close()
    assert (tmp_path / "run.hitstop").exists() and not (tmp_path / "copy.hitstop").exists()


def test_the_host_holds_a_recording_before_it_lets_the_game_run(start_host, temporary):
    def answer(request):
        """A game that is as late with its news, and as quick to end, as one can be."""
        if isinstance(request, Sync):
            made.wait(PATIENCE), game.send(RecordingState(str(path)))
        elif isinstance(request, DebugResume):
            remove_unless_held(str(path))
            ended.set()
        return [Done()]

    (path := temporary / "hitstop-unsaved-0").touch()
    host, made, ended = start_host(), threading.Event(), threading.Event()
    game = MockGame(host.port, answer, pid=os.getpid(), held=True)
    made.set()
    host.seen("joined"), host.send("continue &")
    assert ended.wait(PATIENCE) and path.exists()
    host.quit(), game.close()


def test_what_a_killed_host_and_game_have_left_is_swept(start_host, temporary):
    first = start_host()
    process = first.start_game(DICE, "exit")
    first.go("tick")
    start_host().quit()
    assert len(unsaved(temporary)) == 1, "it is in use"
    for each in (first.process, process):
        each.kill()
        each.wait()
    start_host().quit()
    assert not unsaved(temporary)


def test_past_its_limit_the_recording_ends_and_the_game_goes_on(start_host, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.hitstop]\nrecording-mb = 1\n")
    write_game(
        tmp_path,
        """
        import os
        from hitstop.game_agent import tick
        tick()
        breakpoint()
        noise = [os.urandom(100_000) for _ in range(20)]
        breakpoint()
        print("alive")
        """,
    )
    game = start_host("run", "game.py")
    game.go(), game.do("record"), game.go(), game.do("record")
    assert "limit of 1 MB" in game.seen("notice")["message"] and "limit of 1 MB" in game.do("record")
    game.do("record save run.hitstop")
    assert game.go() == "exit" and game.output() == "alive\n"
    assert exact_ticks(tmp_path / "run.hitstop") == 1


ATTACHING = """
    '''A game.'''
    import random, sys
    from time import time
    from hitstop.game_agent import attach, tick
    {before}
    attach("localhost", {port})
    for frame in range(3):
        rolls = [random.random(), time(), *{{"a", "b", "c", "d"}}]
        tick()
    breakpoint()
    print(sys.argv[1:])
    """


def test_attach_is_recorded_if_it_comes_first_and_its_replay_dials_nobody(start_host, tmp_path):
    host = start_host()
    write_game(tmp_path, ATTACHING.format(before="", port=host.port))
    process = host.start_game("game.py", launcher=False, flags=["mine"], env={"HITSTOP_CHECKS": "all"})
    host.go()
    assert host.go() == "exit" and process.communicate() == ("['mine']\n", "")
    host.do("record save run.hitstop")
    assert exact_ticks(tmp_path / "run.hitstop") == 3
    assert len(host.result("games")["games"]) == 1


def test_a_late_attach_is_not_recorded_and_says_why(start_host, tmp_path):
    host = start_host()
    write_game(tmp_path, ATTACHING.format(before="print('once')", port=host.port))
    process = host.start_game("game.py", launcher=False, flags=["mine"])
    assert "before the debugger came in" in host.do("record")
    assert "before the debugger came in" in host.seen("notice")["message"]
    host.quit()
    assert process.communicate() == ("once\n['mine']\n", "")


@pytest.mark.parametrize(
    ("text", "is_first"),
    [
        ("import os.path, json\nfrom hitstop import game_agent\nattach()", True),
        ("try:\n    import hitstop\n    attach(port=8000)\nexcept ImportError:\n    pass", True),
        ("if __name__ == '__main__':\n    attach()", True),
        ("import pytest\nattach()", False),
        ("import os\nhome = os.environ\nattach()", False),
        ("import os\nattach(os.getcwd())", False),
        ("len(''); attach()", False),
        ("for _ in 'a':\n    attach()", False),
        ("def main():\n    attach()\nmain()", False),
    ],
)
def test_what_may_come_before_attach(text, is_first, tmp_path):
    class Caller:
        """The frame of a script, which has none below it."""

        def __init__(self, frame):
            self.f_globals, self.f_code, self.f_lineno = frame.f_globals, frame.f_code, frame.f_lineno
            self.f_back = frame.f_back if frame.f_code.co_name != "<module>" else None

    answers, path = [], write_game(tmp_path, text)

    def attach(*args, **kwargs):
        answers.append(is_first_statement(Caller(sys._getframe(1))))

    exec(compile(text, path, "exec"), {"__name__": "__main__", "__file__": str(path), "attach": attach})
    assert answers == [is_first]


def test_a_child_is_not_recorded(start_host, tmp_path, temporary):
    write_game(tmp_path, "import subprocess, sys\nsubprocess.run([sys.executable, 'child.py'])")
    write_game(tmp_path, "breakpoint()\npass", "child.py")
    host = start_host("run", "game.py")
    host.go()
    assert "child process" in host.do("record") and len(unsaved(temporary)) == 1
