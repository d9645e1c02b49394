"""`hitstop replay` in each face, `--verify` and `hitstop test`."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from benchmarks.dap_client import Refused
from hitstop.recording.reader import open_recording
from hitstop.recording.writer import Writer
from support.dap import Editor
from support.host import GAMES, HITSTOP, PATIENCE, markers
from support.processes import wait_for_ends
from support.replay import record, write_game
from support.systems import user_folders
from support.terminal import Terminal

DICE = GAMES / "replay/dice.py"
LINES = markers(DICE)
ABORTED = "the replay" if sys.platform == "win32" else "SIGABRT"  # Windows has several codes for it


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    shutil.copy(DICE, tmp_path)
    return folder


def hitstop(folder, *arguments):
    return subprocess.run(
        [*HITSTOP, *arguments], cwd=folder, capture_output=True, text=True, timeout=PATIENCE
    )


def record_dice(folder, ending):
    record(folder, "dice.py", ending, code=int(ending == "raise"))


@pytest.fixture
def open_replay(start_host):
    def start(*options):
        host = start_host("replay", *options, "run.hitstop")
        host.script = DICE
        return host

    return start


def arrive(host, command):
    host.go(command)
    assert host.stop["past"] and not host.all("exited")
    return host.stop["reason"], host.stop["tick"]


def test_the_past_is_the_live_run_and_going_back_is_unseen(start_host, open_replay):
    live = start_host("run", "--record", "run.hitstop", "dice.py", "exit")
    place = live.go("tick 3")
    then = live.value("rolls, order")
    assert "past" not in live.stop and live.go() == "exit"

    host = open_replay()
    assert host.go("tick 3") == place and host.stop["past"] and host.value("rolls, order") == then
    host.set("roll"), host.set("hurt", "log hp {player.hp}"), host.do("watch player.hp")
    assert arrive(host, "goto 8") == ("tick", 8)
    assert host.go("goto 3") == place and host.value("rolls, order") == then
    assert arrive(host, "tick -2") == ("tick", 1)
    assert arrive(host, "goto 9") == ("tick", 9)
    assert host.output() == "".join(f"frame {frame}\n" for frame in range(3))  # a move shows nothing
    assert host.logs() == [f"entry {frame}" for frame in range(3)]
    assert host.walk("continue", "continue") == ["roll", "hurt"] and host.stop["new"] == "90"
    assert host.logs()[-1] == "hp 91"
    assert "has 10 ticks" in host.error("goto 11")
    assert arrive(host, "goto end") == ("end", 10) and host.value("len(rolls)") == "10"
    assert host.walk("continue", "next", "tick") == ["last"] * 3 and host.stop["reason"] == "end"
    assert arrive(host, "goto 0") == ("tick", 0)
    assert len(host.all("joined")) == len(host.result("games")["games"]) == 1
    assert len(host.all("error")) == 1 and not host.all("diverged")


def test_a_crash_and_what_the_user_changes_is_gone_at_the_next_move(open_replay, tmp_path):
    record_dice(tmp_path, "raise")
    host = open_replay()
    assert host.go("goto end") == "raise" and host.stop["reason"] == "error"
    assert host.go("goto end") == "raise" and arrive(host, "continue") == ("end", 10)
    arrive(host, "goto 4")
    for command in (f"jump {LINES['first']}", "reload", "detach", "record save again.hitstop"):
        assert "replay" in host.error(command)
    for change in ("!player.hp = 5", "print rolls.clear()"):
        assert host.go("goto 4") == "loop"
        host.do(change)
        assert host.value("player.hp, rolls == []") in ("(5, False)", "(96, True)")
        assert arrive(host, "next") == ("step", 4) and host.value("player.hp, len(rolls)") == "(96, 4)"
    assert arrive(host, "goto 6") == ("tick", 6) and not host.all("diverged")


def test_a_failed_check_goes_on_as_it_did_under_its_host(start_host, open_replay, tmp_path):
    live = start_host("run", "--record", "run.hitstop", "dice.py", "check")
    assert live.stops() == ["check"]
    assert hitstop(tmp_path, "replay", "--verify", "run.hitstop").returncode == 0
    host = open_replay()
    assert host.go() == "check" and arrive(host, "goto 2") == ("tick", 2)
    assert arrive(host, "goto 7") == ("tick", 7)


UNRECORDED = """
    import ctypes, time
    from hitstop.game_agent import tick
    getenv = ctypes.CDLL(None).getenv  # native code, which the gate does not see
    for frame in range(5):
        while frame == 3 and getenv(b"SPIN"):
            pass
        if frame == 3 and getenv(b"DEPART"):
            time.time()
        print(frame)
        tick()
    """


def test_a_departure_is_told_and_nothing_later_is_shown(open_replay, tmp_path, monkeypatch):
    write_game(tmp_path, UNRECORDED)
    record(tmp_path, "game.py")
    monkeypatch.setenv("DEPART", "1")
    ended = hitstop(tmp_path, "replay", "run.hitstop", "--verify", "--json")
    departure, result = map(json.loads, ended.stdout.splitlines())
    assert (ended.returncode, departure["event"], departure["tick"]) == (1, "diverged", 3)
    assert "game.py:9" in departure["message"] and result["exact"] is False
    host = open_replay()
    assert host.walk("goto end", "continue", "step") == ["game.py:9"] * 3
    assert host.all("diverged") == [departure] and "not the recorded run" in host.stop["message"]
    assert arrive(host, "goto 1") == ("tick", 1) and host.go() == "game.py:9"
    assert host.output() == "1\n2\n"


def test_a_replay_that_spins_can_be_ended_and_goes_with_its_host(
    open_replay, tmp_path, monkeypatch, temporary
):
    write_game(tmp_path, UNRECORDED)
    record(tmp_path, "game.py")
    monkeypatch.setenv("SPIN", "1")
    ended = hitstop(tmp_path, "replay", "--verify", "--timeout", "1", "run.hitstop")
    assert ended.returncode == 1 and "without coming to its next reading" in ended.stdout
    host = open_replay()
    host.send("goto end")
    host.wait_for("progress", where=lambda event: "replaying tick 3 of 5" in event["message"])
    host.interrupt()
    assert host.wait_for("error")["message"] == "`goto` was cancelled"
    host.send("continue")
    host.wait_for_output("2\n")
    host.interrupt()
    assert host.landing().startswith("game.py:")
    assert host.stop["reason"] == "pause" and list(temporary.glob("hitstop-replay-*"))
    family = psutil.Process(host.process.pid).children(recursive=True)
    host.process.kill()
    wait_for_ends(family)
    assert not list(temporary.glob("hitstop-replay-*"))


@pytest.mark.first
@pytest.mark.linux("only Linux tells who waits for a processor")
def test_a_replay_that_gets_no_processor_is_still_exact(tmp_path, monkeypatch):
    text = """
        import ctypes
        def stand_by(libc):  # the parent of a `vfork` neither sleeps nor works
            stack = ctypes.create_string_buffer(1 << 16)
            libc.getenv(b"HELD_UP") and libc.clone(libc.sleep, ctypes.byref(stack, 1 << 15), 0x4100, 4)
        stand_by(ctypes.CDLL(None))
    """
    record(tmp_path, write_game(tmp_path, text))
    (tmp_path / "pyproject.toml").write_text('[tool.hitstop]\nallow-native = ["clone"]')
    monkeypatch.setenv("HELD_UP", "1")
    ended = hitstop(tmp_path, "replay", "--verify", "--timeout", "3", "run.hitstop")
    assert ended.returncode == 0 and "reads nothing" not in ended.stdout, ended


def test_a_game_that_hung_is_exact_to_its_end(start_host, open_replay, tmp_path):
    live = start_host("run", "--record", "run.hitstop", "dice.py", "spin")
    live.go("tick 10")
    live.quit()
    host = open_replay()
    host.send("goto end")
    ended = hitstop(tmp_path, "replay", "--verify", "run.hitstop")
    assert ended.returncode == 0 and "reads nothing, at dice.py:" in ended.stdout
    assert host.wait_for("stopped")["tick"] == 10


def test_a_crash_in_native_code_leaves_the_replay_at_its_last_tick(start_host, open_replay):
    live = start_host("run", "--record", "run.hitstop", "dice.py", "abort")
    live.go(), live.do("record")
    assert live.go() == "exit"
    host = open_replay()
    assert arrive(host, "goto end") == ("tick", 10)
    assert ABORTED in host.all("notice")[-1]["message"]
    assert arrive(host, "continue") == ("breakpoint", 10)
    assert arrive(host, "continue") == ("tick", 10) and ABORTED in host.all("notice")[-1]["message"]


def test_a_strangers_recording_runs_only_on_the_users_word(tmp_path, monkeypatch, temporary):
    record_dice(tmp_path, "exit")
    for name, folder in user_folders(tmp_path / "another user").items():
        monkeypatch.setenv(name, folder)
    for command in (["replay"], ["replay", "--verify"], ["test"]):
        ended = hitstop(tmp_path, *command, "run.hitstop")
        assert ended.returncode == 1 and "--trust" in ended.stdout + ended.stderr
    assert hitstop(tmp_path, "replay", "--verify", "--trust", "run.hitstop").returncode == 0
    assert not list(temporary.iterdir())


def test_bad_files_get_a_clear_error_and_what_is_whole_plays(tmp_path):
    def verify(data):
        (tmp_path / "bad.hitstop").write_bytes(data)
        ended = hitstop(tmp_path, "replay", "--verify", "--trust", "bad.hitstop")
        assert ended.returncode == 1 and "Traceback" not in ended.stderr and "\x1b" not in ended.stderr
        return ended.stdout + ended.stderr

    record_dice(tmp_path, "exit")
    whole = (tmp_path / "run.hitstop").read_bytes()
    assert "not a Hitstop recording" in verify(b"print('hello, world')")
    assert "bad.hitstop is cut short" in (told := verify(whole[:-3])) and "exact, to tick 10" in told
    recording, pieces = open_recording(tmp_path / "run.hitstop"), []
    recording.close()
    Writer(pieces.append, b"", recording.header._replace(python_options=["-cprint('\x1b[2J')"]))
    assert "a Python option that no run has" in verify(b"".join(pieces))


def test_a_crash_becomes_a_test_of_todays_code_wherever_that_is(tmp_path):
    (old := tmp_path / "old").mkdir()
    shutil.copy(DICE, old)
    record_dice(old, "raise")
    ended = hitstop(old, "test", "run.hitstop")
    assert ended.returncode == 1 and "ValueError" in ended.stdout
    new = Path(shutil.copytree(old, tmp_path / "new"))
    (new / "dice.py").write_text(DICE.read_text().replace("raise ValueError", "print"))
    assert hitstop(new, "test", "run.hitstop").returncode == 0
    shutil.rmtree(old)
    ended = hitstop(new, "test", "--json", "missing.hitstop", "run.hitstop")
    missing, passed = map(json.loads, ended.stdout.splitlines())
    assert (ended.returncode, missing["event"], passed["passed"], passed["tick"]) == (1, "error", True, 10)


def test_in_an_editor(tmp_path):
    record_dice(tmp_path, "raise")
    editor = Editor(tmp_path)
    try:
        editor.script, configuration = (
            tmp_path / "dice.py",
            {"recording": "run.hitstop", "cwd": str(tmp_path)},
        )
        editor.launch(configuration, {editor.script: editor.points(("hurt", {"condition": "frame == 5"}))})
        assert editor.landing() == "hurt" and editor.stop["description"].startswith("[past] ")
        rolls = editor.value("rolls[:2]", "repl")
        editor.evaluate("/goto 2", "repl")
        editor.landing()
        assert editor.value("rolls") == rolls and editor.go() == "hurt"
        assert len(editor.bodies("process")) == 1 and not editor.bodies("exited")
        editor.evaluate("player.hp = 1", "repl")
        editor.go("next")
        assert editor.value("player.hp") == "94"
        editor.script.write_text("# edited since\n")
        editor.evaluate("/goto 1", "repl")
        editor.landing()
        source = editor.frames[0]["source"]
        assert (
            editor.request("source", sourceReference=source["sourceReference"])["content"] == DICE.read_text()
        )
    finally:
        editor.close()
    editor = Editor(tmp_path, env=os.environ | user_folders(tmp_path / "another user"))
    try:
        with pytest.raises(Refused, match="trust"):
            editor.launch(configuration)
        editor.request("launch", trust=True, **configuration)
    finally:
        editor.close()


@pytest.mark.posix("a pty")
def test_leaving_the_terminal_at_a_crash_tells_where_its_recording_is(tmp_path):
    with Terminal(["run", "--port", "0", "dice.py", "raise"], tmp_path, size=(140, 40)) as terminal:
        terminal.wait_for("STOPPED")
        terminal.command("quit")
        terminal.wait_for_exit()
        assert "to see it: hitstop replay" in terminal.text


@pytest.mark.posix("a pty")
def test_in_the_terminal(tmp_path):
    record_dice(tmp_path, "exit")
    with Terminal(["replay", "run.hitstop"], tmp_path, size=(140, 40)) as terminal:
        terminal.wait_for("REPLAY", "STOPPED", "dice.py · end")
        terminal.command("goto 4")
        terminal.wait_for("dice.py · tick · tick 4")
        terminal.command("!player.hp = 1")
        terminal.command("reverse-step")
        terminal.wait_for("dice.py · step · tick 3")
        assert "game 2" not in terminal.text and "fault" not in terminal.text
