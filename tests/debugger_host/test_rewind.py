import json
from types import SimpleNamespace

import pytest

from hitstop.debugger_host.features.logs import RecentLogs
from hitstop.debugger_host.model.events import Logged
from support.host import PATIENCE, hitstop_with


@pytest.fixture
def recorded(run):
    def start(ending="raise", at=0):
        game = run("live/recorded.py", ending, at)
        game.do("display frame")
        return game

    return start


def assert_is_frame(moment, frame):
    assert (moment["recording"], moment["tick"]) == (True, frame)
    assert [each["value"] for each in moment["displays"]] == [str(frame)]
    assert [each["text"] for each in moment["hud"]] == [f"row {frame}."]
    assert [each["message"] for each in moment["logs"]] == [f"entry {frame}."]


def test_every_part_is_of_the_same_tick(recorded):
    game = recorded()
    game.go("tick 20")
    moment = game.result("rewind 13")
    assert_is_frame(moment, 7)
    assert moment["seconds"] >= 0.3
    assert moment["boxes"] == [{"class": "Player", "box": [moment["boxes_tick"], 0, 10, 10]}]
    assert moment["value"].startswith("SNAPSHOT of tick 7, 13 back")
    for text in ("frame = 7", "row 7.", "entry 7.", "Player at"):
        assert text in moment["value"]
    assert_is_frame(game.result("rewind"), 6)
    assert_is_frame(game.result("rewind to 1"), 1)
    assert_is_frame(game.result("rewind"), 0)
    assert "has ticks 0 to 19" in game.error("rewind")
    assert_is_frame(game.result("rewind to 0"), 0)
    assert not game.result("rewind to 20")["recording"]
    assert game.value("frame") == "19"  # tick 20 has only just begun


def test_the_frame_in_which_a_stop_says_tick_n_is_tick_n_everywhere(recorded):
    game = recorded()
    game.set("work", "if frame == 7")
    game.go()
    tick = game.stop["tick"]
    game.go("tick")
    assert game.result("fps")["tick"] == game.result("display")["displays"][0]["tick"] == tick == 7
    assert_is_frame(game.result(f"rewind to {tick}"), 7)


def test_the_ways_back_to_the_present(recorded):
    game = recorded()
    game.go("tick 20")
    assert game.result("rewind")["tick"] == 19
    game.do("rewind 5")
    assert game.result("display")["displays"][0]["value"] == "15"
    game.do("rewind off")
    assert game.result("display")["displays"][0]["value"] == "19"
    game.do("rewind 5")
    game.go("tick 2")
    assert game.result("display")["displays"][0]["value"] == "21"
    assert game.result("rewind 5")["tick"] == 17


def test_it_stands_still_while_the_game_runs_on(recorded, monkeypatch):
    monkeypatch.setattr("support.host.HITSTOP", hitstop_with({"features.rewind._PATIENCE_SECONDS": PATIENCE}))
    game = recorded()
    game.go("tick 20")
    game.do("slow 16")  # at full speed, all that the host keeps of a tick is gone within a second
    game.send("continue &")
    moment = game.result("rewind")
    game.do("slow 1")
    assert_is_frame(moment, tick := moment["tick"])
    game.seen("log", lambda entry: entry["tick"] > tick + 700)
    assert_is_frame(game.result("rewind 3"), tick - 2)


@pytest.mark.parametrize("ending", ["raise", "vanish"])
def test_the_last_600_ticks_outlive_a_crash(recorded, ending):
    game = recorded(ending, 800)
    game.go("tick 800")
    game.stops()
    assert_is_frame(game.result("rewind 1"), 799)
    assert_is_frame(game.result("rewind 599"), 201)
    assert_is_frame(game.result("rewind 600"), 200)
    assert "has ticks 200 to 799" in game.error("rewind 601")


def test_bad_requests_are_refused_with_the_cause(recorded):
    game = recorded()
    assert "no tick has ended yet" in game.error("rewind")
    game.go("tick 5")
    assert "whole number" in game.error("rewind -1")
    assert "has ticks 0 to 4" in game.error("rewind to 6")
    assert "has ticks 0 to 4" in game.error("rewind save trace.json 2-9")
    assert "cannot write" in game.error("rewind save no/such/folder.json")
    (game.folder / "mine.py").write_text("kept")
    assert "exists already" in game.error("rewind save mine.py")
    assert (game.folder / "mine.py").read_text() == "kept"


def test_a_range_as_a_trace(recorded):
    game = recorded("raise", 12)
    game.go("tick 8")
    game.stops()
    game.do("rewind save a trace.json 6-11")
    events = json.loads((game.folder / "a trace.json").read_text())["traceEvents"]
    ticks = [each for each in events if each.get("cat") == "tick"]  # a collection has a slice too
    entries = [each for each in events if each["ph"] == "i"]
    assert [each["args"]["hud"] for each in ticks] == [[f"row {frame}."] for frame in range(6, 12)]
    assert [each["ts"] + each["dur"] for each in ticks[:-1]] == [each["ts"] for each in ticks[1:]]
    assert ticks[1]["dur"] >= 300_000
    assert [each["name"] for each in entries[:7]] == [f"entry {frame}." for frame in range(6, 13)]
    for tick, entry in zip(ticks, entries, strict=False):
        assert tick["ts"] <= entry["ts"] <= tick["ts"] + tick["dur"]
    assert [each["args"]["value"] for each in events if each["name"] == "frame"] == list(range(6, 12))


@pytest.mark.parametrize(("size", "ticks_apart", "most"), [(100_000, 0, 170), (0, 0, 42_000), (0, 1, 1201)])
def test_log_entries_are_bounded(size, ticks_apart, most):
    logs, message = RecentLogs(), "x" * size
    for number in range(50_000):
        logs.add(Logged(SimpleNamespace(), "info", "", message, tick=number * ticks_apart))
    assert most * 0.9 < len(logs.entries) <= most
    assert logs.whole_from > 0
