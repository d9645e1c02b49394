"""What a game reads and changes on Windows alone, and the past where there is no fork."""

import os
import subprocess
from contextlib import suppress

import psutil
import pytest

from support.editing import edit
from support.host import HITSTOP, PATIENCE
from support.processes import wait_for_ends
from support.replay import record, write_game
from support.screen import eventually

pytestmark = pytest.mark.windows

OF_WINDOWS = """
    import asyncio, ctypes, os, pathlib, shutil, sys, time, winreg
    from hitstop.game_agent import tick

    print(input(), "猫", pathlib.Path("save.txt").resolve(strict=True), os.path.abspath("later"))
    with open(os.devnull, "w") as one, open("NUL", "w") as other:
        one.write("x"), other.write("x")
    shutil.copy2("save.txt", "backup.txt")
    print(pathlib.Path("backup.txt").read_bytes(), shutil.disk_usage("."))
    print(os.read(text := os.open("save.txt", os.O_RDONLY), 99), os.close(text))
    try:
        os.rename("save.txt", "backup.txt")
    except OSError as error:
        print(error, error.winerror)
    reading, writing = os.pipe()
    for _ in range(99):  # more than the pipe holds, if a replay wrote to it
        os.write(writing, bytes(999)), os.read(reading, 999)

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, sys.argv[1]) as key:
        best = winreg.QueryValueEx(key, "best")[0]
        winreg.SetValueEx(key, "best", 0, winreg.REG_DWORD, best + 1)
        print(best, winreg.EnumValue(key, 0))

    async def main():
        loading = asyncio.ensure_future(asyncio.to_thread(time.sleep, 0.05))
        while not loading.done():
            await asyncio.sleep(0.004)
            print(time.perf_counter())
            tick()
        await asyncio.sleep(0)

    asyncio.run(main())
"""
FALLING = """
    import random
    from hitstop.game_agent import tick

    def main():
        hp = 100
        for frame in range(999):
            roll = random.random()
            if frame == 3:
                hp -= 60
            tick()

    main()
"""


@pytest.fixture
def best_score():
    """The name of a key in the registry, and a function that reads its value."""
    import winreg

    name = rf"Software\hitstop-test-{os.urandom(8).hex()}"
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, name) as key:
        winreg.SetValueEx(key, "best", 0, winreg.REG_DWORD, 7)
        yield name, lambda: winreg.QueryValueEx(key, "best")[0]
    winreg.DeleteKey(winreg.HKEY_CURRENT_USER, name)


@pytest.mark.wine
def test_a_replay_has_what_windows_gave_and_changes_nothing(tmp_path, best_score, monkeypatch):
    key, read_best = best_score
    monkeypatch.setenv("PYTHONIOENCODING", "utf-8")
    (tmp_path / "save.txt").write_bytes(b"level 1\r\n")
    printed = record(tmp_path, write_game(tmp_path, OF_WINDOWS), key, input="typed\n")
    assert "b'level 1\\r\\n'" in printed and "b'level 1\\n'" in printed and "[WinError 183]" in printed

    (tmp_path / "save.txt").unlink()
    (tmp_path / "backup.txt").write_text("today's")
    monkeypatch.delenv("PYTHONIOENCODING")
    command = [*HITSTOP, "replay", "--verify", "run.hitstop"]
    verified = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=PATIENCE, check=False)
    assert b"is exact to its end" in verified.stdout and b"ends before" not in verified.stdout, verified
    assert ((tmp_path / "backup.txt").read_text(), read_best()) == ("today's", 8)


def test_back_to_a_cause_and_on_with_the_fix_while_replays_have_the_recording_open(start_host, tmp_path):
    game = write_game(tmp_path, FALLING)
    host = start_host("run", "--record", "run.hitstop", game)
    host.go("tick 6")
    host.go("why hp")
    assert [host.stop[name] for name in ("past", "tick", "old", "new")] == [True, 3, "100", "40"]
    edit(game, "hp -= 60", "hp -= 10")
    host.go("retry 6")
    assert host.value("hp") == "90" and (tmp_path / "run.1.hitstop").exists()


@pytest.mark.wine
def test_a_retry_has_a_past_and_no_replay_outlives_a_killed_host(start_host, tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    game = write_game(tmp_path, FALLING)
    host = start_host("run", game, env={"TEMP": str(temporary)})
    host.go("tick 4")
    early = host.value("roll")
    host.go("tick 2")
    late = host.value("roll")
    edit(game, "hp -= 60", "hp -= 10")
    host.go("retry 6")
    assert (host.value("hp, roll"), "past" in host.stop) == (f"(90, {late})", False)
    host.go("goto 4")
    assert (host.value("hp, roll"), host.stop["past"]) == (f"(90, {early})", True)

    family = psutil.Process(host.process.pid).children(recursive=True)
    replays = [each for each in family if "+replayfile" in words_of(each)]
    live = [each for each in family if "+retryfile" in words_of(each)]
    try:
        assert replays and live
        host.process.kill()
        wait_for_ends(replays)
    finally:
        for each in live:  # it is meant to run on
            with suppress(psutil.Error):
                each.kill()
    eventually(lambda: not list(temporary.glob("hitstop-replay-*")), "their folders are gone")


def words_of(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""
