"""A recording of format 1, which every later Hitstop has to open and replay. It must never be made anew."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hitstop.recording.reader import open_recording
from support.host import PATIENCE
from support.replay import assert_replays, replay, write_game

SAMPLE = Path(__file__).parent / "samples" / "format-1.hitstop"


@pytest.mark.posix("the sample has Linux's paths and flags")
def test_a_recording_of_format_1_opens_whole_and_replays_without_its_game(tmp_path):
    recording = open_recording(SAMPLE)
    names = {entry.name for entry in recording.entries()}
    recording.close()
    assert (recording.header.arguments, recording.ticks, recording.damage) == (["game.py", "hard"], 5, "")
    assert {"time.time", "open", "hash", "a deed of the user's", "the start of a thread"} <= names
    shutil.copy(SAMPLE, tmp_path / "run.hitstop")
    played = replay(tmp_path)
    assert (played.is_exact, played.tick) == (True, 5), played
    assert played.stdout == SAMPLE.with_suffix(".txt").read_text("utf-8")
    assert [path.name for path in tmp_path.iterdir()] == ["run.hitstop"]


def test_an_engine_that_was_recorded_as_native_code_replays_as_that(tmp_path):
    write_game(tmp_path, "import random, tkinter\nprint(tkinter.Tcl().eval('expr 6 * 7'), random.random())")
    without_its_hooks = (
        "import runpy; from hitstop.game_agent.engines import built_in; del built_in.PACKAGES['tkinter']\n"
        "runpy.run_module('hitstop.game_agent', run_name='__main__', alter_sys=True)"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", without_its_hooks, "game.py", "+recordfile", "run.hitstop"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONHASHSEED": "1"},
        text=True,
        timeout=PATIENCE,
    )
    assert "the replay comes to tkinter.create" in replay(tmp_path).message
    (tmp_path / "pyproject.toml").write_text('[tool.hitstop]\nallow-native = ["tkinter"]')
    assert_replays(tmp_path, printed)
