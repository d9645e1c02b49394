"""Panda3D's sources, in a real window."""

import shutil
import threading

import pytest

from support.host import GAMES, PATIENCE
from support.needs import need_module
from support.replay import assert_replays, record, replay, start_recording, write_game
from support.screen import Screen, eventually

HEADLESS = """
from direct.showbase.ShowBase import ShowBase
from panda3d.core import loadPrcFileData
loadPrcFileData("", "audio-library-name null\\nwin-size 64 48\\nload-display p3tinydisplay")
"""


@pytest.fixture(autouse=True)
def panda3d():
    need_module("panda3d")


@pytest.fixture
def screen():
    screen = Screen()
    yield screen
    screen.close()


def copy_game(name, folder):
    return shutil.copy(GAMES / "replay" / name, folder)


def test_keys_pointer_gui_and_window_replay_unseen(tmp_path, screen):
    lines = []

    def until(text):
        while not lines or text not in lines[-1]:
            lines.append(game.stdout.readline())
            assert lines[-1], (text, lines[-9:], game.stderr.read())

    with start_recording(tmp_path, copy_game("panda3d_input.py", tmp_path), env=screen.env) as game:
        watchdog = threading.Timer(PATIENCE, game.kill)
        watchdog.start()
        try:
            until("camera")
            window = screen.window()
            screen.point_at(20, 20)
            until("'pointer', 20.0, 20.0")
            screen.do("click", 1)
            until("clicked")
            screen.point_at(120, 90)
            screen.do("mousedown", 1)
            until("mouse1")
            screen.point_at(140, 80)
            until("'pointer', 140.0, 80.0")
            screen.do("mouseup", 1, "click", 4, "keydown", "a")
            until("True) ('size'")
            screen.do("keyup", "a", "key", "shift+b", "F9", "Return")
            until("entered aB")
            screen.do("windowsize", window, 300, 150)
            until("'size', 300, 150")
            screen.do("click", 2)
            until("'size', 200, 120")
            screen.do("windowminimize", window)
            until("False True")
            screen.activate(window)
            until("True False")
            screen.ask_to_close()
            lines += game.stdout
            assert game.wait(PATIENCE) == 0 and "hitstop:" not in game.stderr.read()
        finally:
            watchdog.cancel()
            game.kill()
    printed = "".join(lines)
    for heard in ("wheel_up", "raw-a", "time-a", "shift-b", "f9", r"offer ('\u304b\u306a',)"):
        assert f"\n{heard}" in printed
    assert "'camera', 0.0, 0.0, 0.0" not in [line for line in lines if "camera" in line][-1]
    assert_replays(tmp_path, printed, env=screen.env)
    assert_replays(tmp_path, printed)


def test_time_sound_loads_gamepads_and_chance_replay(tmp_path, screen):
    env = screen.env | {"ALSOFT_DRIVERS": "null"}  # it plays in real time, to nobody
    printed = record(tmp_path, copy_game("panda3d_time.py", tmp_path), env=env)
    assert "sounds False GUI_click.wav" in printed
    assert "connect Joy DeviceClass.virtual_device True" in printed
    assert "NullAudioManager" in assert_replays(tmp_path, printed, env=env).stderr
