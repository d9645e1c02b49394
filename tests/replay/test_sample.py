"""A recording of format 1, which every later Hitstop has to open and replay. It must never be made anew."""

import shutil
from pathlib import Path

from hitstop.recording.reader import open_recording
from support.replay import replay

SAMPLE = Path(__file__).parent / "samples" / "format-1.hitstop"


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
