"""pyglet's and arcade's sources: a real window on an X server, and then a replay with and without one."""

import shutil
from pathlib import Path

import pytest

from hitstop.recording.reader import open_recording
from support.host import PATIENCE
from support.needs import need_module
from support.replay import assert_replays, record, replay, start_recording
from support.screen import Screen, eventually

GAMES = Path(__file__).parents[1] / "games" / "replay"
NO_DISPLAY = {"DISPLAY": ""}


@pytest.fixture(scope="module")
def screen():
    need_module("pyglet")
    screen = Screen()
    yield screen
    screen.close()


class Live:
    def __init__(self, folder, screen, *arguments):
        self.process = start_recording(folder, *arguments, env=screen.env)
        self.printed = ""

    def __enter__(self):
        return self

    def __exit__(self, *error):
        with self.process:
            self.process.kill()

    def until(self, *starts):
        for start in starts:
            while not (line := self.process.stdout.readline()).startswith(start):
                assert line, self.process.stderr.read()
                assert len(self.printed) < 10_000, f"it has not printed {start}"
                self.printed += line
            self.printed += line

    def end(self):
        """Returns the standard error."""
        self.process.wait(PATIENCE)
        self.printed += self.process.stdout.read()
        return self.process.stderr.read()


@pytest.mark.parametrize("loop", ["run", "by-hand"])
def test_a_windows_events_and_state_replay(tmp_path, screen, loop):
    shutil.copy(GAMES / "pyglet_window.py", tmp_path)
    with Live(tmp_path, screen, "pyglet_window.py", loop) as live:
        live.until("on_parcel range(0, 1)", "drawn")
        screen.point_at(50, 60)
        screen.do("keydown", "a", "mousedown", 1)
        live.until("on_text a", "drawn True True [255, 255,")
        screen.do("keyup", "a", "mouseup", 1, "click", 4, "key", "p", "key", "c")
        live.until("on_mouse_scroll", "changed copied (", "drawn")
        screen.do("key", "s")
        live.until("on_resize 260 180", "drawn", "drawn")
        screen.do("windowsize", screen.window(), 300, 400)
        live.until("on_resize 300 400", "drawn", "drawn")
        before = screen.window()
        screen.do("key", "f")
        live.until("on_resize 1400 900", "drawn", "drawn")
        eventually(lambda: screen.window() != before, "the new window has the focus")
        screen.do("key", "x" if loop == "by-hand" else "Escape")
        errors = live.end()
    assert "on_parcel range(0, 2)" in live.printed
    if loop == "by-hand":
        assert errors.endswith("ValueError: a handler has failed\n") and "hitstop" not in errors
    else:
        assert (errors, live.printed.splitlines()[-1]) == ("", "over 0")
    recording = open_recording(tmp_path / "run.hitstop")
    assert {"typed text", "the clipboard's text"} <= set(recording.notes["holds"])
    recording.close()
    for env in (screen.env, NO_DISPLAY):
        played = replay(tmp_path, env=env)
        assert played.stdout == live.printed and played.is_exact, played.message
        assert "hitstop" not in played.stderr and played.stderr.splitlines()[-1:] == errors.splitlines()[-1:]


def test_devices_sound_and_posted_events_replay(tmp_path, screen):
    shutil.copy(GAMES / "pyglet_devices.py", tmp_path)
    printed = record(tmp_path, "pyglet_devices.py", env=screen.env)
    starts = (
        "joystick Joystick(device=pad)",
        "controller XB",
        "plugged",
        "next",
        "sound False",
        "thread range",
    )
    assert all(f"\n{start}" in printed for start in starts), printed
    assert "the real driver" not in assert_replays(tmp_path, printed, NO_DISPLAY).stderr
